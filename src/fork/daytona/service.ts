import {
  Daytona,
  DaytonaConnectionTimeoutError,
  DaytonaError,
  DaytonaTimeoutError,
  Image,
} from '@daytona/sdk';
import { messageOf } from '../../platform/errors';
import type { RemoteService, RemoteSettings } from '../remote/host';

const FORK_TOOLS = 'bubblewrap strace iproute2 nftables';
/** An image that already has the tools needs no apt. */
const INSTALL_TOOLS = `command -v bwrap && command -v strace && command -v ip || (apt-get update && apt-get install -y --no-install-recommends ${FORK_TOOLS})`;
/** Daytona stops, and so deletes, a sandbox that has been left alone this long. */
const IDLE_MINUTES = 10;

/** This file is a bundle of its own, so that the SDK loads only when it is used. */
export function daytonaService({ url, image, target, key, timeout }: RemoteSettings): RemoteService {
  // Either would make the SDK send telemetry.
  delete process.env.DAYTONA_OTEL_ENABLED;
  delete process.env.DAYTONA_EXPERIMENTAL_OTEL_ENABLED;
  // Left alone, the SDK waits a day for an answer, and keeps a socket open for events.
  const daytona = new Daytona({
    apiKey: key,
    apiUrl: url,
    target,
    requestTimeoutMs: timeout * 1000,
    useDeprecatedPolling: true,
  });
  const explained = <Result>(step: string, work: Promise<Result>) =>
    work.catch((error: unknown) => {
      const said = messageOf(error)
        .replaceAll(key, '[key]')
        .replace(/\s+/g, ' ')
        .replace(/\.$/, '')
        .slice(0, 300);
      throw new Error(`${causeOf(error)} while ${step} (${said})`);
    });

  return {
    async create(name, minutes) {
      const sandbox = await explained(
        'starting a sandbox',
        daytona.create(
          {
            ...{
              name,
              labels: { 'created-by': 'firebreak' },
              image: Image.base(image).runCommands(INSTALL_TOOLS),
            },
            ...{
              ephemeral: true,
              networkBlockAll: true,
              public: false,
              ttlMinutes: minutes,
              autoStopInterval: IDLE_MINUTES,
            },
          },
          { timeout },
        ),
      );
      if (sandbox.networkBlockAll !== true)
        throw new Error("Daytona did not confirm that the sandbox's network is blocked");
      return {
        upload: (path, content) =>
          explained('uploading', sandbox.fs.uploadFiles([{ source: content, destination: path }], timeout)),
        download: (path) => explained('fetching the result', sandbox.fs.downloadFile(path, timeout)),
        async run(command, seconds) {
          const { exitCode, result } = await explained(
            'running the command',
            sandbox.process.executeCommand(command, '/', undefined, seconds),
          );
          return { exitCode, output: String(result) };
        },
      };
    },
    remove: (name) =>
      explained(
        'deleting a sandbox',
        daytona
          .get(name)
          .then((sandbox) => sandbox.delete(timeout))
          .catch((error: unknown) => {
            if (![404, 410].includes(statusOf(error))) throw error;
          }),
      ),
  };
}

const statusOf = (error: unknown) => (error instanceof DaytonaError ? (error.statusCode ?? 0) : 0);

function causeOf(error: unknown): string {
  const status = statusOf(error);
  if (status === 401) return 'Daytona refused the API key';
  if ([402, 429].includes(status) || (status > 0 && /quota|limit exceeded|credits/i.test(messageOf(error))))
    return "Daytona's quota or rate limit was reached";
  if (status === 403) return 'Daytona denied this API key permission';
  if (error instanceof DaytonaTimeoutError || error instanceof DaytonaConnectionTimeoutError)
    return 'Daytona timed out';
  return error instanceof DaytonaError ? 'Daytona failed' : "Daytona's reply was garbled";
}
