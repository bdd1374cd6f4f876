import { Badge } from "@mantine/core";
import type { ReactNode } from "react";

const COLORS: Readonly<Record<string, string>> = {
  Completed: "green",
  Healthy: "green",
  Ready: "green",
  Published: "green",
  Running: "blue",
  Queued: "blue",
  Read: "blue",
  Waiting: "yellow",
  Interrupted: "yellow",
  Partial: "yellow",
  Degraded: "yellow",
  Unapproved: "yellow",
  Failed: "red",
  Failing: "red",
  Missing: "red",
};

export const colorOf = (status: string): string => COLORS[status] ?? "gray";

/** A colour for a mark in a chart. */
export const fillOf = (status: string): string => `var(--mantine-color-${colorOf(status)}-5)`;

/** The status of a run, a connection, a secret or a connector. */
export function Status({ status }: { status: string }): ReactNode {
  const dot = <span style={{ width: 6, height: 6, borderRadius: 3, background: fillOf(status) }} />;
  return (
    <Badge color={colorOf(status)} leftSection={dot} fz="xs" h={22} px={8}>
      {status}
    </Badge>
  );
}
