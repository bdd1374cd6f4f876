import { chaos } from "./local.ts";

chaos(2);
