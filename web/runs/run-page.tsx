import { Alert, Button, Stack, Text } from "@mantine/core";
import { Ban, CircleAlert, TriangleAlert } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { Link, useParams } from "react-router";
import type { Run, TaskProgress } from "../../shared/runs/types.ts";
import { hasCode, queryClient } from "../api/client.ts";
import { useCall } from "../api/hooks.ts";
import { RepairButton } from "../chat/repair.tsx";
import { withQuery } from "../ui/address.ts";
import { Confirm, Opener } from "../ui/dialogs.tsx";
import { count, counted, duration, instant } from "../ui/format.ts";
import { Forbidden, LoadedPage, Page, Section, Stat } from "../ui/page.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { Status } from "../ui/status.tsx";
import { PageTabs } from "../ui/tabs.tsx";
import { To, useNow } from "../ui/text.tsx";
import { Ledger } from "./ledger.tsx";
import { Log } from "./log.tsx";
import { NodeProgress, sum, TaskList } from "./progress.tsx";
import { Timeline } from "./timeline.tsx";

const LIVE_MS = 1000;
/** Many runs are over within seconds, so the page asks more often at first. */
const EAGER = { everyMs: 200, forMs: 4000 };
const BACK = { label: "Runs", to: "/runs" };

function Origin({ run }: { run: Run }): ReactNode {
  const { connection, connector, version, trigger, backfill, startedAt, resumes } = run;
  return (
    <>
      <To to={`/connections/${connection}`}>{connection}</To> · {connector} version {version} · {trigger}
      {backfill && ` of ${backfill.from} to ${backfill.to}`} · started {instant(startedAt)}
      {resumes && (
        <>
          {" "}
          · resumes <To to={`/runs/${resumes}`}>{resumes}</To>
        </>
      )}
    </>
  );
}

function Totals({ run, tasks }: { run: Run; tasks: readonly TaskProgress[] }): ReactNode {
  const now = useNow(!run.endedAt && LIVE_MS);
  const waits = sum(tasks, "waits");
  // The ledger counts a record once it is committed, and a task as soon as it is read.
  const read = Math.max(
    run.in + run.uncommitted,
    run.endedAt
      ? 0
      : sum(
          tasks.filter(({ kind }) => kind !== "load"),
          "rows",
        ),
  );
  return (
    <div className="columns" style={{ "--column": "9rem" }}>
      <Stat
        label={run.endedAt ? "Took" : "So far"}
        value={duration((run.endedAt ? Date.parse(run.endedAt) : now) - Date.parse(run.startedAt))}
      />
      <Stat label="Read" value={count(read)} />
      <Stat label="Written" value={count(run.out)} />
      <Stat label="Dead letters" value={count(run.deadLetters)} />
      <Stat
        label="Requests"
        value={count(Math.max(sum(run.nodes, "requests"), sum(tasks, "requests")))}
        note={waits > 0 && counted(waits, "wait")}
      />
    </div>
  );
}

function Troubles({ run }: { run: Run }): ReactNode {
  const errors = run.errors.map(({ node, account, message }) =>
    [[node, account].filter(Boolean).join(", "), message].filter(Boolean).join(": "),
  );
  const kinds = [
    { lines: errors, noun: "error", color: run.status === "Cancelled" ? "gray" : "red", icon: <CircleAlert /> },
    { lines: run.warnings, noun: "warning", color: "yellow", icon: <TriangleAlert /> },
  ];
  return kinds.map(
    ({ lines, noun, ...look }) =>
      lines.length > 0 && (
        <Alert key={noun} {...look} title={counted(lines.length, noun)}>
          {[...new Set(lines)].map((line) => (
            <Text key={line} className="prose">
              {line}
            </Text>
          ))}
        </Alert>
      ),
  );
}

function Actions({ run }: { run: Run }): ReactNode {
  const { mayManage, mayRead } = useCall("getConnection", { connection: run.connection }).data ?? {};
  return (
    <>
      {mayRead && run.deadLetters > 0 && (
        <Button variant="default" component={Link} to={withQuery("/dead-letters", { connection: run.connection, run: run.id })}>
          See dead letters
        </Button>
      )}
      {mayRead && (run.status === "Failed" || run.status === "Partial") && <RepairButton run={run.id} />}
      {mayManage && !run.endedAt && (
        <Opener label="Cancel run" leftSection={<Ban />}>
          {(close) => (
            <Confirm title="Cancel this run?" submit="Stop the run" operation="cancelRun" input={{ id: run.id }} onClose={close}>
              What it has committed stays in the tables. A later run reads the rest.
            </Confirm>
          )}
        </Opener>
      )}
    </>
  );
}

function RunView({ run }: { run: Run }): ReactNode {
  const { id, endedAt } = run;
  // The answer grows with the run, so a run of many tasks is asked less often.
  const progress = useCall("getRunProgress", { id }, { every: (known) => !endedAt && LIVE_MS + (known?.tasks.length ?? 0) * 2 });
  const isWithheld = hasCode(progress.error, "permission_denied");
  const tasks = progress.data?.tasks ?? [];
  const isLive = !endedAt;
  // The last of the tasks and the log may have come since they were asked for.
  useEffect(() => (isLive ? () => void queryClient.invalidateQueries() : undefined), [isLive]);

  const none = (
    <Section>
      <Empty title="No tasks">
        {isLive ? "It is waiting for a worker." : "It started none, or they are too old to be kept."}
      </Empty>
    </Section>
  );
  const withTasks = (content: ReactNode): ReactNode => (
    <Loaded query={progress}>{() => (tasks.length > 0 ? content : none)}</Loaded>
  );
  const overview = (
    <Stack>
      <NodeProgress run={run} tasks={tasks} />
      <Timeline run={run} tasks={tasks} />
    </Stack>
  );
  return (
    <Page
      title={`Run ${id}`}
      back={BACK}
      badge={
        <span role="status">
          <Status status={run.status} />
        </span>
      }
      description={<Origin run={run} />}
      actions={<Actions run={run} />}
    >
      <Troubles run={run} />
      <Totals run={run} tasks={tasks} />
      <PageTabs
        tabs={{
          Progress: !isWithheld && withTasks(overview),
          Ledger: <Ledger run={run} />,
          Tasks: !isWithheld && withTasks(<TaskList run={run} tasks={tasks} />),
          Log: isWithheld ? <Forbidden>{progress.error?.message}</Forbidden> : <Log id={id} every={isLive && 2 * LIVE_MS} />,
        }}
      />
    </Page>
  );
}

export function Component(): ReactNode {
  const { id = "" } = useParams();
  const [openedAt] = useState(Date.now);
  const pause = (): number => (Date.now() - openedAt < EAGER.forMs ? EAGER.everyMs : LIVE_MS);
  const run = useCall("getRun", { id }, { every: (known) => known !== undefined && !known.endedAt && pause() });
  return (
    <LoadedPage query={run} title={`Run ${id}`} back={BACK}>
      {(found) => <RunView key={id} run={found} />}
    </LoadedPage>
  );
}
