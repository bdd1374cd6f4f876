import { isIP } from "node:net";
import type { ConnectionOptions } from "@platformatic/kafka";
import { PenstockError } from "../../core/errors.ts";
import { BROKER_FORM, type Broker, brokersIn, isTopicName, TOPIC_FORM } from "../../manifest/kafka/rules.ts";
import type { KafkaNode, KafkaSpec, MECHANISMS } from "../../manifest/kafka/schema.ts";
import { render, renderJson } from "../../manifest/templates.ts";
import { isExempt, label } from "../../net/guard.ts";
import type { Policy } from "../../ports/platform.ts";
import type { Parameters } from "../source.ts";
import { TIMEOUTS } from "./failure.ts";

export function labelOf({ host, port }: Broker): string {
  return label(host, port);
}

export function brokersOf({ brokers }: KafkaSpec, parameters: Parameters): Broker[] {
  const found = brokersIn(brokers.map((entry) => render(entry, { parameters }, "text")).join(","));
  if (found) return found;
  throw new PenstockError("invalid_argument", `brokers: ${BROKER_FORM}.`);
}

export function topicOf({ topic }: KafkaNode, parameters: Parameters): string {
  const name = render(topic, { parameters }, "text");
  if (isTopicName(name)) return name;
  throw new PenstockError("invalid_argument", `topic: ${TOPIC_FORM}.`);
}

/** As with HTTP, only a host that the operator has exempted is spoken to in the clear. The certificate must be for the broker's name. */
export function connectionOptions(
  { ssl, sasl }: KafkaSpec,
  parameters: Parameters,
  broker: Broker,
  policy: Policy,
): ConnectionOptions {
  const mayBePlain = isExempt(broker.host, broker.port, policy);
  if (ssl === false && !mayBePlain) {
    const advice = `If it is yours, the operator can allow that with PENSTOCK_ALLOW_HOSTS=${labelOf(broker)}`;
    throw new PenstockError(
      "permission_denied",
      `With ssl: false, the broker ${labelOf(broker)} would be read in the clear. ${advice}`,
    );
  }
  const pems = typeof ssl === "object" ? (renderJson(ssl, { parameters }, { dropUnset: true }) as object) : {};
  const isSecure = ssl ?? (sasl !== undefined || !mayBePlain);
  return {
    ...TIMEOUTS,
    tls: isSecure ? { ...pems, rejectUnauthorized: true, ...(!isIP(broker.host) && { servername: broker.host }) } : undefined,
    sasl: sasl && {
      mechanism: sasl.mechanism.toUpperCase() as (typeof MECHANISMS)[number],
      username: render(sasl.username, { parameters }, "text"),
      password: render(sasl.password, { parameters }, "text"),
    },
  };
}
