import { digest } from "../../../core/json.ts";
import { templateRefs } from "../../../manifest/templates.ts";
import type { Reader } from "../../source.ts";
import type { Connector } from "../connector.ts";
import { detailOf } from "../work.ts";
import type { Leaf } from "./routers.ts";

/** Something that a reading of parents did to its unit. */
type Effect = (reader: Reader) => void;

/** The oldest readings are forgotten once all have this many effects, which is about as many parents. */
const MOST_KEPT = 200_000;

/** A listing of parents that would be the same for each window of its account. A report is left out: it ends in another piece. */
function isCommon(connector: Connector, { kind, route }: Leaf): boolean {
  const { spec, routers } = connector.stream(route.node);
  if (kind === "records") return typeof route.use === "object" && !spec.retriever;
  const router = routers[route.step];
  return router?.type === "substream" && !templateRefs(router.parent.request).some(([scope]) => scope === "dateWindow");
}

/** A reader that notes what is done to it. Parents give no rows. */
function recording(reader: Reader, effects: Effect[]): Reader {
  const noted = (effect: Effect): void => {
    effects.push(effect);
    effect(reader);
  };
  const { unit, resumed, wanted, stash, pace, observer } = reader;
  return {
    ...{ unit, resumed, wanted, stash, pace },
    observer: {
      wantsDetail: observer.wantsDetail,
      request: (...given) => observer.request(...given),
      waited: (...given) => observer.waited(...given),
      log: (level, message) =>
        level === "error" ? noted((to) => to.observer.log(level, message)) : observer.log(level, message),
    },
    emit: (page) => reader.emit(page),
    checkpoint: (work) => reader.checkpoint(work),
    discard: () => reader.discard(),
    spawn: (...given) => noted((to) => to.spawn(...given)),
    await: (...given) => noted((to) => to.await(...given)),
    spare: (...given) => noted((to) => to.spare(...given)),
    replace: (...given) => noted((to) => to.replace(...given)),
    mark: (...given) => noted((to) => to.mark(...given)),
  };
}

/** Lets the windows of one account use one reading of their parents, when they are read in one process. */
export class SharedLists {
  readonly #lists = new Map<string, { readonly effects: Promise<Effect[] | undefined>; size: number }>();
  #size = 0;

  /** Whoever finds that another's reading failed or paused reads for itself. */
  async read(connector: Connector, work: Leaf, reader: Reader, read: (reader: Reader) => Promise<void>): Promise<void> {
    const { unit } = reader;
    if (!unit.window || work.reading || !isCommon(connector, work)) return read(reader);
    const key = digest([detailOf(unit).now, unit.account, work]);
    const known = this.#lists.get(key);
    const shared = known && (await known.effects);
    if (shared) {
      for (const effect of shared) effect(reader);
      return;
    }
    const effects: Effect[] = [];
    const reading = read(recording(reader, effects));
    const list = {
      effects: reading.then(
        () => effects,
        () => undefined,
      ),
      size: 0,
    };
    this.#forget(key);
    this.#lists.set(key, list);
    await reading;
    for (const oldest of this.#lists.keys()) {
      if (this.#size < MOST_KEPT) break;
      if (oldest !== key) this.#forget(oldest);
    }
    if (this.#lists.get(key) !== list) return;
    list.size = effects.length + 1;
    this.#size += list.size;
  }

  #forget(key: string): void {
    this.#size -= this.#lists.get(key)?.size ?? 0;
    this.#lists.delete(key);
  }
}
