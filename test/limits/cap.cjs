// Preloaded into each command of a trial. It ends a process that takes more memory or processor time than its cap.
const { writeSync } = require("node:fs");

const { megabytes, seconds } = JSON.parse(process.env.LIMITS_CAP);

function check() {
  const { maxRSS, userCPUTime, systemCPUTime } = process.resourceUsage();
  const used = { megabytes: Math.round(maxRSS / 1024), seconds: (userCPUTime + systemCPUTime) / 1e6 };
  if (used.megabytes <= megabytes && used.seconds <= seconds) return;
  writeSync(2, `OVER THE CAP: ${JSON.stringify(used)}\n`);
  process.kill(process.pid, "SIGKILL");
}

setInterval(check, 50).unref();
process.on("exit", check);
