import { chaos } from "./local.ts";

chaos(3);
