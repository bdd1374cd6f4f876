import { setTimeout as sleep } from "node:timers/promises";
import { Connection } from "@platformatic/kafka";
import { PenstockError } from "../../core/errors.ts";
import { Pause } from "../../core/pause.ts";
import type { Broker } from "../../manifest/kafka/rules.ts";
import type { KafkaSpec } from "../../manifest/kafka/schema.ts";
import { resolveGuarded } from "../../net/guard.ts";
import type { Context, SourceSetup } from "../source.ts";
import { failureOf, refusalIn } from "./failure.ts";
import type { Identity } from "./offsets.ts";
import { metadata, metadataVersion, refusal, type Topic, topicIdOf } from "./protocol.ts";
import { brokersOf, connectionOptions, labelOf } from "./settings.ts";

interface Link {
  readonly connection: Connection;
  readonly metadataVersion: number;
}

/** A request's error, with the broker that it was sent to. */
class BrokerError extends Error {
  readonly broker: string;

  constructor(broker: string, cause: unknown) {
    super(broker, { cause });
    this.broker = broker;
  }
}

const RETRY_WAITS_MS = [100, 300, 900, 2700];
const LEADER_NOT_AVAILABLE = 5;

function unlessStopped<T>(work: Promise<T>, stop: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const pause = (): void => reject(new Pause());
    if (stop.aborted) pause();
    stop.addEventListener("abort", pause);
    work.then(resolve, reject).finally(() => stop.removeEventListener("abort", pause));
  });
}

/** The brokers of one connection. Each is dialled through the guard, be it listed in the connector or named by another. */
export class Cluster {
  readonly #setup: SourceSetup;
  readonly #links = new Map<string, Promise<Link>>();
  readonly #topics = new Map<string, Promise<Topic>>();

  constructor(setup: SourceSetup) {
    this.#setup = setup;
  }

  topics(context: Context): Promise<Topic[]> {
    return this.#retrying(undefined, context, () => this.#metadata());
  }

  async partitions(topic: string, context: Context): Promise<number[]> {
    return [...(await this.#retrying(topic, context, () => this.#topic(topic))).leaders.keys()].sort((a, b) => a - b);
  }

  identity(topic: string, context: Context): Promise<Identity> {
    return this.#retrying(topic, context, async () => {
      const { clusterId } = await this.#topic(topic);
      return { clusterId, topicId: await this.#askAny((link) => topicIdOf(link.connection, link.metadataVersion, topic)) };
    });
  }

  /** Asks a partition's leader, and follows it when it moves. */
  ask<T>(topic: string, partition: number, context: Context, request: (connection: Connection) => Promise<T>): Promise<T> {
    return this.#retrying(topic, context, async () => {
      const leader = (await this.#topic(topic)).leaders.get(partition);
      if (!leader) throw new BrokerError(`of partition ${partition}`, refusal(LEADER_NOT_AVAILABLE));
      return this.#use(leader, ({ connection }) => request(connection));
    });
  }

  close(): void {
    for (const label of this.#links.keys()) this.#drop(label);
  }

  async #retrying<T>(topic: string | undefined, { pace, observer }: Context, attempt: () => Promise<T>): Promise<T> {
    for (let tries = 0; ; tries++) {
      try {
        return await unlessStopped(attempt(), pace.stop);
      } catch (thrown) {
        if (topic !== undefined) this.#topics.delete(topic);
        if (!(thrown instanceof BrokerError)) throw thrown;
        const { error, mayPass } = failureOf(thrown.cause, thrown.broker, topic);
        const waitMs = RETRY_WAITS_MS[tries];
        if (!mayPass || waitMs === undefined) throw error;
        observer.waited(waitMs, error.message);
        await sleep(waitMs, undefined, { signal: pace.stop }).catch(() => Promise.reject(new Pause()));
      }
    }
  }

  #topic(name: string): Promise<Topic> {
    const topic = this.#topics.get(name) ?? this.#metadata(name).then(([found]) => found as Topic);
    this.#topics.set(name, topic);
    return topic;
  }

  #metadata(topic?: string): Promise<Topic[]> {
    return this.#askAny(async (link) => {
      const topics = await metadata(link.connection, link.metadataVersion, topic);
      if (topic !== undefined && topics[0]?.errorCode !== 0) throw refusal(topics[0]?.errorCode ?? LEADER_NOT_AVAILABLE);
      return topics;
    });
  }

  /** From the first listed broker that answers. */
  async #askAny<T>(request: (link: Link) => Promise<T>): Promise<T> {
    const failures: unknown[] = [];
    for (const broker of brokersOf(this.#setup.spec as KafkaSpec, this.#setup.parameters)) {
      try {
        return await this.#use(broker, request);
      } catch (error) {
        failures.push(error);
      }
    }
    throw failures.find(refusalIn) ?? failures[0];
  }

  async #use<T>(broker: Broker, request: (link: Link) => Promise<T>): Promise<T> {
    const label = labelOf(broker);
    const linking = this.#links.get(label) ?? this.#dial(broker);
    this.#links.set(label, linking);
    let link: Link | undefined;
    try {
      link = await linking;
      return await request(link);
    } catch (error) {
      const isSound = link && refusalIn(error);
      if (!isSound && this.#links.get(label) === linking) this.#drop(label);
      throw new BrokerError(label, error);
    }
  }

  #drop(label: string): void {
    this.#links.get(label)?.then(
      ({ connection }) => hangUp(connection),
      () => undefined,
    );
    this.#links.delete(label);
  }

  async #dial(broker: Broker): Promise<Link> {
    const { spec, parameters, platform } = this.#setup;
    const address = await resolveGuarded(broker.host, broker.port, platform.policy);
    const connection = new Connection("penstock", connectionOptions(spec as KafkaSpec, parameters, broker, platform.policy));
    // The requests in flight are told too.
    connection.on("error", () => undefined);
    try {
      await connection.connect(address, broker.port);
      const version = await metadataVersion(connection);
      if (version !== undefined) return { connection, metadataVersion: version };
      throw new PenstockError("failed_precondition", `The broker ${labelOf(broker)} is older than Kafka 2.3. Upgrade it.`);
    } catch (error) {
      hangUp(connection);
      throw error;
    }
  }
}

/** `close` alone waits for a broker that may never answer. */
function hangUp(connection: Connection): void {
  connection.close(() => undefined);
  connection.socket?.destroy();
}
