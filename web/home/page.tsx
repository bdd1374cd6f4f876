import { Button, Group, Text, TextInput } from "@mantine/core";
import { Cable, Plus, Search } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "react-router";
import type { ConnectionSummary } from "../../shared/connections/view.ts";
import { useAll } from "../api/hooks.ts";
import { count } from "../ui/format.ts";
import { Page, Section, Stat } from "../ui/page.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { Status } from "../ui/status.tsx";
import { type Column, DataTable } from "../ui/table.tsx";
import { Time, To } from "../ui/text.tsx";
import { CHART_RUNS, RunChart } from "./run-chart.tsx";

const isRunning = ({ recentRuns }: ConnectionSummary): boolean =>
  recentRuns.some(({ status, endedAt }) => !endedAt && status !== "Interrupted");
const needsAttention = ({ health }: ConnectionSummary): boolean => health === "Failing" || health === "Degraded";

const COLUMNS: Column<ConnectionSummary>[] = [
  {
    header: "Connection",
    cell: ({ name, connector }) => (
      <>
        <To to={`/connections/${name}`}>{name}</To>
        <Text size="xs" c="dimmed">
          {connector}
        </Text>
      </>
    ),
  },
  {
    header: "Health",
    cell: (connection) => (
      <Group gap={6} wrap="nowrap">
        <Status status={connection.health} />
        {isRunning(connection) && <Status status="Running" />}
      </Group>
    ),
  },
  { header: "Last loaded", cell: ({ loadedAt }) => <Time at={loadedAt} otherwise="Never" /> },
  {
    header: "Next run",
    cell: ({ nextRunAt, paused }) => <Time at={nextRunAt} otherwise={paused ? "Paused" : "Not scheduled"} />,
  },
  { header: "Recent runs", cell: ({ name, recentRuns }) => <RunChart connection={name} runs={recentRuns} /> },
];

function Overview({ connections }: { connections: readonly ConnectionSummary[] }): ReactNode {
  const [search, setSearch] = useState("");
  const total = (test: (connection: ConnectionSummary) => boolean): string => count(connections.filter(test).length);
  const shown = connections
    .filter(({ name, connector }) => `${name} ${connector}`.toLowerCase().includes(search.trim().toLowerCase()))
    .sort((a, b) => Number(needsAttention(b)) - Number(needsAttention(a)));
  const filter = (
    <TextInput
      size="xs"
      type="search"
      aria-label="Find a connection"
      placeholder="Find a connection"
      leftSection={<Search />}
      value={search}
      onChange={({ target }) => setSearch(target.value)}
    />
  );
  return (
    <>
      <div className="columns">
        <Stat label="Connections" value={count(connections.length)} />
        <Stat label="Healthy" value={total(({ health }) => health === "Healthy")} />
        <Stat label="Need attention" value={total(needsAttention)} />
        <Stat label="Running now" value={total(isRunning)} />
      </div>
      <Section title="Connections" actions={filter} flush>
        <DataTable
          label="Connections"
          columns={COLUMNS}
          items={shown}
          empty={<Empty icon={Search} title="No connection matches" />}
        />
      </Section>
    </>
  );
}

export function Component(): ReactNode {
  // A large project is asked less often, so that the load on its server stays the same.
  const connections = useAll("listConnections", { runs: CHART_RUNS }, { every: (all = []) => Math.max(5000, all.length * 200) });
  const add = (
    <Button component={Link} to="/catalog" leftSection={<Plus />}>
      New connection
    </Button>
  );
  const none = (
    <Section>
      <Empty icon={Cable} title="No connections yet" action={add}>
        A connection keeps tables up to date from one source. Pick a connector from the catalog to make the first.
      </Empty>
    </Section>
  );
  return (
    <Page title="Home" description="How every load is doing." actions={Boolean(connections.data?.length) && add}>
      <Loaded query={connections}>{(all) => (all.length > 0 ? <Overview connections={all} /> : none)}</Loaded>
    </Page>
  );
}
