/** Starts the conversation of a test call, which Firebreak makes itself: the agent has not been heard from. */
export const TEST_CONVERSATION = 'firebreak-test-call:';
