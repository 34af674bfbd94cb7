# The default. Work inside the project goes ahead; what could hurt later waits for review.
version: 1
matrix:
  read: { scratch: allow, workspace: allow, sensitive: allow, outside: allow, protected: quarantine }
  create:
    { scratch: allow, workspace: allow, sensitive: quarantine, outside: quarantine, protected: quarantine }
  modify:
    { scratch: allow, workspace: allow, sensitive: quarantine, outside: quarantine, protected: quarantine }
  delete: { scratch: allow, workspace: allow, sensitive: quarantine, outside: block, protected: block }
limits: { deletes: 20 }
fork: { backend: auto, timeout: 60, partial: quarantine }
review: { wait: 120 }
