import {
  CreateScheduleCommand,
  type CreateScheduleInput,
  DeleteScheduleCommand,
  SchedulerClient,
  UpdateScheduleCommand,
} from "@aws-sdk/client-scheduler";
import type { Schedule, ScheduleRef, Schedules } from "../../ports/schedules.ts";
import { schedulerExpression, spreadMinutes } from "./cron.ts";
import { scheduleName } from "./names.ts";
import { clientOptions, unless } from "./sdk.ts";
import type { Settings } from "./settings.ts";

const MISSING = "ResourceNotFoundException";

export function schedulerSchedules(settings: Settings): Schedules {
  const client = new SchedulerClient(clientOptions());
  const GroupName = settings.deployment;
  return {
    async put(schedule: Schedule): Promise<void> {
      const { project, connection, cron, timezone } = schedule;
      const spread = spreadMinutes(cron);
      // An update resets whatever it leaves out, so it says all that a creation does.
      const whole: CreateScheduleInput = {
        Name: scheduleName(schedule),
        GroupName,
        Description: `Runs the Penstock connection ${connection} of the project ${project}`,
        ScheduleExpression: schedulerExpression(schedule),
        // Scheduler knows a zone only as its database spells it.
        ScheduleExpressionTimezone: new Intl.DateTimeFormat("en", { timeZone: timezone }).resolvedOptions().timeZone,
        FlexibleTimeWindow: spread > 0 ? { Mode: "FLEXIBLE", MaximumWindowInMinutes: spread } : { Mode: "OFF" },
        State: "ENABLED",
        Target: {
          Arn: settings.triggerArn,
          RoleArn: settings.schedulerRoleArn,
          Input: JSON.stringify({ project, connection, cron, timezone, at: "<aws.scheduler.scheduled-time>" }),
          DeadLetterConfig: { Arn: settings.poisonQueueArn },
          RetryPolicy: { MaximumEventAgeInSeconds: 3600, MaximumRetryAttempts: 20 },
        },
      };
      const update = (): Promise<unknown> => client.send(new UpdateScheduleCommand(whole));
      if (await unless([MISSING], update())) return;
      if (!(await unless(["ConflictException"], client.send(new CreateScheduleCommand(whole))))) await update();
    },
    async delete(ref: ScheduleRef): Promise<void> {
      await unless([MISSING], client.send(new DeleteScheduleCommand({ Name: scheduleName(ref), GroupName })));
    },
  };
}
