import { manifest } from "../support/documents.ts";
import { reply } from "../support/sandbox.ts";
import { Issuer, KEY, type SignIn } from "./issuer.ts";
import type { Scenario } from "./scenarios.ts";
import { type Change, World } from "./world.ts";

/** A listing is read again twice at most, so no more changes than this may come during one run. */
const CHANGES_IN_A_RUN = 2;

const shared = {
  fields: { id: { type: "integer" }, name: { type: "string" }, day: { type: "date" }, size: { type: "integer" } },
  recordFilter: { path: ["kind"], operator: "notEquals", value: "hidden" },
  errorHandler: { backoff: { type: "constant", delayMs: 1 } },
};

/** A scenario's API in rough weather: it fails, throttles, cuts connections, revokes tokens, echoes secrets and changes its rows. */
export class RoughSource {
  /** Scales the chance of every trouble. At 0 there is none. */
  roughness = 1;
  readonly scenario: Scenario;
  readonly world: World;
  readonly issuer: Issuer;
  readonly #random: () => number;
  #changesLeft = CHANGES_IN_A_RUN;

  constructor(scenario: Scenario, random: () => number, signIn: SignIn = "grace") {
    this.scenario = scenario;
    this.world = new World(random);
    this.issuer = new Issuer(signIn);
    this.#random = random;
  }

  get parameters() {
    // The lookback reaches the world's first day however far a test moves the clock.
    return { ...this.issuer.parameters, StartDate: this.world.days[0], ReimportLookbackWindow: 30 };
  }

  manifest(api) {
    const { node, beside, top = {} } = this.scenario;
    const keys = this.issuer.keys(api);
    const document = manifest(
      api,
      { ...shared, ...node },
      { ...top, ...keys, parameters: { ...top.parameters, ...keys.parameters } },
    );
    return { ...document, nodes: { ...beside, ...document.nodes } };
  }

  /** Call it after each run. */
  changeBetween(): void {
    for (const _ of [1, 2, 3]) this.#change(this.scenario.between);
    this.#changesLeft = CHANGES_IN_A_RUN;
  }

  #change(kinds: Change[]): void {
    this.world[this.world.pick(kinds)]();
  }

  /** A handler for `Sandbox.api`. */
  readonly handle = (request, response) => {
    const luck = this.#random() / this.roughness;
    if (request.path === "/token") return this.#token(request, response, luck);
    if (luck < 0.03) this.issuer.revokeAccess();
    const echo = { got: request.headers.authorization, key: KEY };
    if (!request.path.startsWith("/files/") && !this.issuer.accepts(request)) return reply(401, echo);
    if (luck < 0.06) return reply(500, echo);
    if (luck < 0.08) return reply(429, echo, { "retry-after": "0" });
    if (luck < 0.085) return reply(403, echo);
    if (luck < 0.11) return void response.destroy();
    if (luck < 0.15) return void response.writeHead(200).write('{"data":[{"id":1},', () => response.destroy());
    if (luck < 0.4 && this.#changesLeft-- > 0) this.#change(this.scenario.during);
    // The value that does not fit is a secret, which its dead letter must not show.
    const sized = (row) => (row?.kind ? { ...row, size: row.kind === "bad" ? `not for ${KEY}` : row.id } : row);
    return reply(
      200,
      JSON.stringify(this.scenario.answer(this.world, request), (_, value) => sized(value)),
    );
  };

  #token(request, response, luck: number) {
    if (luck < 0.04) return reply(503, { got: request.text }, { "retry-after": "0" });
    const answer = this.issuer.issue(request, luck < 0.3 ? 2 : 3600);
    return luck < 0.08 ? void response.destroy() : answer;
  }
}
