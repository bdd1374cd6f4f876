import { Alert, Button, NativeSelect, Stack, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { FlaskConical, Play } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { NodeSample } from "../../../shared/runs/sample.ts";
import { client } from "../../api/client.ts";
import { useAll } from "../../api/hooks.ts";
import { type Config, ConfigForm, configErrors, declaredIn } from "../../catalog/config-form.tsx";
import { Section } from "../../ui/page.tsx";
import { Empty, Failure } from "../../ui/states.tsx";
import { entriesOf } from "../document.ts";
import type { PanelProps } from "../panels.ts";
import { Response } from "./response.tsx";
import { Results } from "./results.tsx";

/** The test values live in this component's state, and travel only with a test. */
export function TestPanel({ draft, check, node, onNode }: PanelProps): ReactNode {
  const [values, setValues] = useState<Config>({});
  const [connection, setConnection] = useState("");
  const [last, setLast] = useState<{ text: string; samples: readonly NodeSample[] }>();
  const [found, setFound] = useState<string>();
  // A draft with errors describes no parameters, so the last that it did describe stay.
  const [fields, setFields] = useState(check?.parameters);
  if (check?.parameters && check.parameters !== fields) setFields(check.parameters);
  const connections = useAll("listConnections", {}).data?.filter(
    ({ connector, mayRead }) => mayRead && connector.toLowerCase() === draft.name.toLowerCase(),
  );
  const test = useMutation({
    async mutationFn(text: string) {
      const given = Object.entries(declaredIn(fields ?? [], values)).filter(([, value]) => value !== "");
      const input = { text, node, parameters: Object.fromEntries(given), connection: connection || undefined, detail: true };
      setLast({ text, samples: (await client.call("testDocument", input)).nodes });
    },
  });

  const { spec = {}, type } = draft.connector ?? {};
  const nodes = entriesOf(spec.nodes);
  const names = node === undefined ? (last?.samples.map((each) => each.node) ?? []) : Object.keys(nodes);
  const sample = last?.samples.find((each) => each.node === (node ?? found ?? names[0]));
  const [own, defaults] = [entriesOf(nodes[node ?? ""]), entriesOf(spec.defaults)];
  const actions = (
    <>
      {names.length > 1 && (
        <NativeSelect
          size="xs"
          maw="10rem"
          aria-label="Node to test"
          data={names}
          value={node ?? sample?.node}
          onChange={({ target }) => (node === undefined ? setFound : onNode)(target.value)}
        />
      )}
      <Button
        size="xs"
        leftSection={<Play />}
        disabled={test.isPending}
        aria-busy={test.isPending}
        onClick={() => test.mutate(draft.text)}
      >
        {test.isPending ? "Testing…" : "Run test"}
      </Button>
    </>
  );
  const response = sample && node !== undefined && type === "http" && (
    <Response
      requests={sample.requests}
      name={node}
      node={own}
      defaults={defaults}
      onChange={(changed) => test.mutate(draft.setSpec({ ...spec, nodes: { ...nodes, [node]: changed } }))}
    />
  );
  return (
    <Section title="Test on live data" actions={actions} flush>
      <Stack gap="sm" p="md">
        {Boolean(connections?.length) && (
          <NativeSelect
            label="Start from a connection's values and secrets"
            data={[{ value: "", label: "None" }, ...(connections ?? []).map(({ name }) => name)]}
            value={connection}
            onChange={({ target }) => setConnection(target.value)}
          />
        )}
        <ConfigForm
          fields={(fields ?? []).map((field) => (connection ? { ...field, required: false } : field))}
          values={values}
          errors={configErrors(test.error, "parameters.")}
          onChange={setValues}
        />
        <Text size="xs" c="dimmed">
          Test values are never saved. A test reads at most 100 records and writes no table.
          {sample && last?.text !== draft.text && " The draft has changed since this test."}
        </Text>
        <Failure error={test.error} title="The test could not start" />
        <Failure error={sample?.error} title="The node failed" />
        {sample?.warnings.map((warning) => (
          <Alert key={warning} color="yellow">
            {warning}
          </Alert>
        ))}
      </Stack>
      {sample ? (
        <Results
          sample={sample}
          response={response}
          filter={own.recordFilter ?? defaults.recordFilter}
          startsAtResponse={!own.fields}
        />
      ) : (
        <Empty icon={FlaskConical} title="Nothing tested yet">
          Run a test to see the requests, the response and the rows that they give.
        </Empty>
      )}
    </Section>
  );
}
