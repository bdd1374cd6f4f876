// What can befall a call to AWS. Each takes the call, and `make`, which carries it out and gives the answer.
import { setTimeout as sleep } from "node:timers/promises";
import { refusal } from "./loopback.ts";

const LATEST_WRITE_MS = 400;
const LONGEST_STALL_MS = 3000;
const CUT = undefined;

function error({ service }, status, name) {
  return service === "s3"
    ? { status, body: `<Error><Code>${name}</Code><Message>Injected.</Message></Error>` }
    : refusal(name, "Injected.", status);
}

/** The SDK does not retry this, so it stands for an outage that outlasts the SDK's attempts. */
const outage = (call) => error(call, 400, "InjectedOutage");

export const MISHAPS = {
  throttle: ({ call }) => (call.service === "s3" ? error(call, 503, "SlowDown") : error(call, 400, "ThrottlingException")),
  serverError: ({ call }) => error(call, 500, "InternalError"),
  outage: ({ call }) => outage(call),
  outageAfter: ({ call, make }) => make().then(() => outage(call)),
  lostAnswer: ({ make }) => make().then(() => CUT),
  halfAnswer: async ({ make }) => ({ ...(await make()), isCutShort: true }),
  /** The connection is cut, and the call takes effect later, perhaps after its own retry. */
  lateEffect({ cloud, make }) {
    cloud.background(sleep(cloud.faults.random() * LATEST_WRITE_MS).then(make));
    return CUT;
  },
  killBefore({ lambda, sandbox }) {
    lambda.kill([sandbox]);
    return CUT;
  },
  async killAfter({ lambda, sandbox, make }) {
    await make();
    lambda.kill([sandbox]);
    return CUT;
  },
  /** The caller stands still, and may wake to find that others have taken over its work. */
  stall({ cloud, lambda, sandbox, make }) {
    lambda.freeze(sandbox, cloud.faults.random() * LONGEST_STALL_MS);
    return make();
  },
};
