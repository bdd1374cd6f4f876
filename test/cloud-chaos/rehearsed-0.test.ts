import { chaos } from "./rehearsed.ts";

chaos(0);
