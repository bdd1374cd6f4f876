import { ExactNumber } from "./exact.ts";

/** Options for writing YAML that has every digit of an exact number, and that a YAML 1.1 parser reads alike. */
export const EXACT_YAML = {
  aliasDuplicateObjects: false,
  compat: "yaml-1.1",
  customTags: [
    {
      tag: "tag:yaml.org,2002:float",
      default: true,
      identify: (value: unknown): boolean => value instanceof ExactNumber,
      resolve: (text: string): ExactNumber => new ExactNumber(text),
      stringify: ({ value }: { value: unknown }): string => String(value),
    },
  ],
};
