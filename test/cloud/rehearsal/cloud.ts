// A deployment of a synthesised template on loopback: emulated services, and the real bundles wired as the template says.
import { setMaxListeners } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ADMIN, apiGateway } from "./api-gateway.ts";
import { startEmulators } from "./emulators.ts";
import { Faults } from "./faults.ts";
import { startIssuer } from "./issuer.ts";
import { Lambda } from "./lambda.ts";
import { Logs } from "./logs.ts";
import { awsEnvironment, serve } from "./loopback.ts";
import { Machines } from "./machines.ts";
import { feed, LONG_POLL_SECONDS } from "./mappings.ts";
import { reservePorts } from "./ports.ts";
import { provision, publishDocuments } from "./provision.ts";
import { Scheduler } from "./scheduler.ts";
import { Services } from "./services.ts";
import { Template } from "./template.ts";

export class Cloud {
  folder = mkdtempSync(join(tmpdir(), "penstock-cloud-"));
  faults = new Faults();
  logs = new Logs();
  services = new Services(this);
  machines = new Machines(this);
  scheduler = new Scheduler(this);
  /** By short name, such as `worker`. */
  functions = {};
  /** Failures of the rehearsal itself. */
  errors = [];
  /** How far the functions' clocks are ahead. */
  aheadMs = 0;
  #stop = new AbortController();
  signal = this.#stop.signal;
  #parts = [];

  /**
   * @param assembly the folder that `cdk synth` wrote
   * @param options.workers the most invocations at once for each queue
   * @param options.allowHosts hosts that connectors may reach, besides the ports that `cloud.ports` hands out
   * @param options.environment variables over the template's, such as `PENSTOCK_TUNING`
   * @param options.minuteMs how long a minute lasts for the sweeper's schedules; left out, they do not fire
   * @param options.port the API's
   */
  static async start(assembly, options = {}) {
    const cloud = new Cloud();
    try {
      await cloud.#start(assembly, options);
      return cloud;
    } catch (error) {
      cloud.close();
      throw new Error([error.message, ...cloud.logs.lines.map(({ text }) => text)].join("\n"), { cause: error });
    }
  }

  async #start(assembly, { workers = 4, allowHosts = [], environment, minuteMs, port }) {
    this.workers = workers;
    setMaxListeners(0, this.signal);
    process.on("exit", this.close);
    const own = async (starting) => this.#parts[this.#parts.push(await starting) - 1];
    this.emulators = await own(startEmulators());
    this.issuer = await own(startIssuer());
    this.ports = await reservePorts(24);
    const services = await own(serve((request) => this.services.handle(request), this.#report));
    const gateway = await own(serve((request) => this.gateway(request), this.#report, port));
    this.urls = { services: services.url, gateway: gateway.url, issuer: this.issuer.url };
    this.template = new Template(assembly, this.urls);
    this.gateway = apiGateway(this);
    const variables = { PENSTOCK_ALLOW_HOSTS: [...this.ports.hosts, ...allowHosts].join(","), ...environment };
    for (const resource of this.template.all("AWS::Lambda::Function")) {
      const name = resource.FunctionName.slice(resource.FunctionName.indexOf("-") + 1);
      this.functions[name] = new Lambda(this, resource, variables);
    }
    await provision(this);
    await publishDocuments(this);
    for (const mapping of this.template.all("AWS::Lambda::EventSourceMapping")) feed(this, mapping);
    if (minuteMs) this.scheduler.keepRates(minuteMs);
  }

  /** What sends the command line's commands here, as an admin. */
  get cliEnvironment() {
    return { ...awsEnvironment(this.urls.services, ADMIN), PENSTOCK_ENDPOINT: this.template.outputs.AdminEndpoint };
  }

  /** Changes the most invocations at once for each queue, within the template's own limit. */
  async scaleTo(workers) {
    this.workers = workers;
    await sleep(LONG_POLL_SECONDS * 1200);
  }

  /** Sets the clock of every function, those at work too, this far ahead. */
  setClocks(aheadMs) {
    this.aheadMs = aheadMs;
    for (const { busy } of Object.values(this.functions)) for (const { child } of busy) child.send({ aheadMs }, () => {});
  }

  /** Waits for a moment at which no function is at work. */
  async quiet() {
    do await sleep(300);
    while (Object.values(this.functions).some(({ busy }) => busy.size > 0));
  }

  get closed() {
    return this.signal.aborted;
  }

  lambda(nameOrArn) {
    return Object.values(this.functions).find(({ resource }) => [resource.Ref, resource.Arn].includes(nameOrArn));
  }

  queueUrl(queueArn) {
    return this.template.all("AWS::SQS::Queue").find(({ Arn }) => Arn === queueArn).Ref;
  }

  /** What the functions have sent to the metric of the alarm whose name ends so. */
  alarmed(name) {
    return this.logs.watchedBy(this.template.all("AWS::CloudWatch::Alarm").find(({ AlarmName }) => AlarmName.endsWith(name)));
  }

  background(work) {
    work.catch(this.#report);
  }

  #report = (error) => {
    if (this.closed) return;
    this.errors.push(error);
    console.error(error);
  };

  close = () => {
    this.#stop.abort();
    process.off("exit", this.close);
    for (const lambda of Object.values(this.functions)) lambda.kill();
    for (const part of this.#parts) part.close();
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  };
}
