import { childOf } from "../core/paths.ts";
import { createLander } from "../landing/lander.ts";
import { keysMark, LOST_UNDER } from "../landing/letters.ts";
import type { Scope } from "../manifest/templates.ts";
import { withLetters } from "../tables/letters.ts";
import type { NodeAgenda } from "./agenda.ts";
import type { Attempt } from "./attempt.ts";
import { draftAgenda } from "./plan.ts";
import { runPrefix } from "./run-record.ts";
import type { Session } from "./session.ts";
import { addTally, emptyPart, type Outcome, type Reading, sortable } from "./tasks.ts";

const UNIT = "replay";

function landLetters(attempt: Attempt, session: Session, { shape }: NodeAgenda, ids: readonly string[]): Promise<Reading> {
  const { engine, ref, watch } = attempt;
  const { platform } = engine;
  const { project, connection } = ref;
  const keys = keysMark(shape.records.keys);
  let passes = 0;
  return withLetters(platform, { project, connection, node: shape.name, ids }, async (batches) => {
    const lander = await createLander({
      objects: platform.objects,
      prefix: `${runPrefix(ref)}${attempt.id}-${shape.table?.table}-${passes++}-`,
      connection,
      node: shape.name,
      shape: shape.records,
      parameters: session.parameters,
      redact: watch.redact,
    });
    const part = emptyPart(UNIT, Date.now());
    for await (const batch of batches) {
      for (const {
        letter,
        place: [age, nth],
      } of batch) {
        const { record, reason, message, applied, scope, account, window, partition } = letter;
        const rejection = childOf(scope, LOST_UNDER) === keys ? { reason, message } : undefined;
        const fetchedAt = new Date(letter.fetchedAt).getTime();
        const order = `${sortable(age)}.${sortable(nth)}`;
        const stamp = { unit: UNIT, order, account, window, partition, fetchedAt };
        addTally(part.tally, lander.add({ records: [record], applied, rejection, scope: scope as Scope }, stamp));
      }
      await lander.drain();
    }
    watch.rows += part.tally.in;
    return { node: shape.name, ...(await lander.finish()), parts: [part] };
  });
}

/** The only task of a replay: it passes stored dead letters through the run's version, and asks the source for no records. */
export async function planReplay(
  attempt: Attempt,
  session: Session,
  replay: Readonly<Record<string, readonly string[]>>,
): Promise<Outcome> {
  const readings: Reading[] = [];
  const agenda = await draftAgenda(attempt, session, Object.keys(replay), async (node) => {
    readings.push(await landLetters(attempt, session, node, replay[node.shape.name] ?? []));
    return [{ unit: { key: UNIT }, status: "reading" }];
  });
  return { agenda, readings, children: [], warnings: [...attempt.watch.warnings] };
}
