// The one endpoint that the functions know. It records each call, injects faults, and hands the call to an emulator.
import { randomUUID } from "node:crypto";
import { describeCall } from "./calls.ts";
import { jsonAnswer, refusal } from "./loopback.ts";
import { MISHAPS } from "./mishaps.ts";
import { RULES } from "./strictness.ts";

/** moto is not atomic, so its services answer one call at a time. */
const IN_TURN = new Set(["glue", "secretsmanager", "scheduler"]);
const KEPT_BODY_BYTES = 2 ** 20;

export class Services {
  /** `{ caller, service, operation, input, needs, body, sent, received, mishap }`, with sizes in bytes. */
  calls = [];
  /** What was put on EventBridge. */
  events = [];
  #cloud;
  #turn = Promise.resolve();

  constructor(cloud) {
    this.#cloud = cloud;
  }

  async handle(request) {
    const { faults } = this.#cloud;
    const call = { ...describeCall(request), body: Buffer.from(request.body.subarray(0, KEPT_BODY_BYTES)) };
    this.calls.push(Object.assign(call, { sent: request.body.length, received: 0 }));
    const make = async () => {
      const answer = () => this.#answer(call, request);
      const answered = await (IN_TURN.has(call.service) ? this.#inTurn(answer) : answer());
      call.received = answered.body.length;
      return answered;
    };
    call.mishap = Object.keys(MISHAPS).find((kind) => faults.strikes(kind, faults.weights[call.service]));
    if (!call.mishap) return make();
    const lambda = this.#cloud.lambda(call.caller);
    const sandbox = [...(lambda?.busy ?? [])].find(({ id }) => id === request.headers["x-amz-security-token"]);
    return MISHAPS[call.mishap]({ cloud: this.#cloud, call, make, lambda, sandbox });
  }

  async #invoke({ name, input }, { headers }) {
    const lambda = this.#cloud.lambda(name);
    if (lambda.resource.TenancyConfig && !headers["x-amz-tenant-id"])
      return refusal("InvalidParameterValueException", "No tenant.");
    const { result, error } = await lambda.invoke(input);
    if (!error) return jsonAnswer(result);
    return jsonAnswer({ errorType: error.name, errorMessage: error.message }, 200, { "x-amz-function-error": "Unhandled" });
  }

  #inTurn(work) {
    const result = this.#turn.then(work);
    this.#turn = result.catch(() => {});
    return result;
  }

  async #answer(call, request) {
    const { emulators, machines, faults } = this.#cloud;
    const { service, operation, input } = call;
    const refused = await RULES[operation]?.(call, emulators);
    if (refused) return refused;
    if (operation === "Invoke") return this.#invoke(call, request);
    if (operation === "StartExecution") return machines.start(input);
    if (operation === "PutEvents") {
      this.events.push(...input.Entries.map((entry) => ({ ...entry, Detail: JSON.parse(entry.Detail) })));
      return jsonAnswer({ FailedEntryCount: 0, Entries: input.Entries.map(() => ({ EventId: randomUUID() })) });
    }
    if (operation === "SendMessageBatch" && faults.strikes("partialBatch")) {
      const [{ Id }, ...Entries] = input.Entries;
      const { Successful = [] } = Entries.length > 0 ? await emulators.json("sqs", operation, { ...input, Entries }) : {};
      return jsonAnswer({ Successful, Failed: [{ Id, SenderFault: false, Code: "InternalError" }] });
    }
    return emulators.send(service, request);
  }
}
