// Virtual time, for a test's own process and for the commands that it starts.
const { syncBuiltinESMExports } = require("node:module");
const timers = require("node:timers/promises");

/** Shorter timers are heartbeats and polls, and longer ones are timeouts, which must not fire early. */
const hastened = (ms, haste) => (ms > 50 && ms < 10_000 ? Math.max(5, ms / haste) : ms);

/** Makes retries and backoffs `haste` times shorter, and runs `Date` ahead by `clock.ahead` milliseconds until `clock.stop()`. */
exports.startClock = (ahead = 0, { haste = 25 } = {}) => {
  const real = { Date, setTimeout, sleep: timers.setTimeout };
  const now = () => real.Date.now() + clock.ahead;
  const install = (given) => {
    Object.assign(globalThis, { Date: given.Date, setTimeout: given.setTimeout });
    timers.setTimeout = given.sleep;
    syncBuiltinESMExports();
  };
  const clock = { ahead, stop: () => install(real) };
  install({
    Date: new Proxy(real.Date, {
      construct: (target, values) => new target(...(values.length > 0 ? values : [now()])),
      get: (target, name) => (name === "now" ? now : target[name]),
    }),
    setTimeout: (call, ms, ...rest) => real.setTimeout(call, hastened(ms, haste), ...rest),
    sleep: (ms, ...rest) => real.sleep(hastened(ms, haste), ...rest),
  });
  return clock;
};
