// Loaded into a `penstock` process ahead of its own code. It sets the clock, and sends the process SIGKILL at a chosen moment:
// `delayMs` after its `writes`th write to the home's database, counted from the first write that holds the text `from`.
const Database = require("libsql");
const { isMainThread } = require("node:worker_threads");
const { startClock } = require("../support/clock.cjs");

const { ahead, kill } = JSON.parse(process.env.CHAOS_DOOM);
const die = () => process.kill(process.pid, "SIGKILL");
const realTimeout = setTimeout;
startClock(ahead);

if (kill && isMainThread) {
  const { prepare } = Database.prototype;
  let writes = 0;
  Database.prototype.prepare = function (sql) {
    const statement = prepare.call(this, sql);
    const run = statement.run.bind(statement);
    statement.run = (values) => {
      const result = run(values);
      if (writes > 0 || String(values).includes(kill.from)) writes++;
      if (writes === kill.writes) kill.delayMs > 0 ? realTimeout(die, kill.delayMs) : die();
      return result;
    };
    return statement;
  };
}
