import * as z from "zod";
import type { TypeDefinition } from "../connector-types.ts";
import { commonSpecKeys } from "../records.ts";

const { version, name, title, description } = commonSpecKeys;

const schema = z.object({
  version,
  name,
  title,
  description,
  rows: z.int().min(0).max(10_000_000).default(3).describe("How many greetings to land."),
});

export const definition: TypeDefinition<typeof schema> = { schema };
