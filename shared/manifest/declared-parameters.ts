import { valueAt } from "../core/paths.ts";
import { CONNECTOR_TYPES, type ConnectorType } from "./connector-types.ts";
import type { ParameterSpec } from "./parameters.ts";

export type DeclaredParameter = ParameterSpec & {
  /** It has the attribute `SECRET`, or is used or named as a credential. */
  readonly secret: boolean;
  /** The type has it whether or not the connector declares it. */
  readonly builtIn: boolean;
};

export type DeclaredParameters = Readonly<Record<string, DeclaredParameter>>;

/** Other names that end in "token" are as often those of a page, a feed or a coin. */
const NAMES_A_CREDENTIAL =
  /(?:^|access|api|auth|bearer|refresh|session)[_-]?token$|(?:secret|password|(?:api|access|private)[_-]?key)$/i;

function isNamedCredential(name: string, { requiredType, default: given, enum: choices }: ParameterSpec): boolean {
  return requiredType === "string" && !given && !choices && NAMES_A_CREDENTIAL.test(name);
}

/** A connector's parameters, in its own order, and then its type's. */
export function declaredParameters(type: ConnectorType, spec: unknown): DeclaredParameters {
  const rules = CONNECTOR_TYPES[type].parameters;
  const builtIns = new Map(Object.entries(rules?.builtIn ?? {}));
  const referenced = rules?.referenced?.(spec) ?? {};
  const own = new Map(Object.entries({ ...referenced, ...(valueAt(spec, ["parameters"]) as Record<string, ParameterSpec>) }));
  const implied = new Map(Object.entries(rules?.implied?.(spec) ?? {}));
  const credentials = new Set([...(rules?.credentials(spec) ?? []), ...Object.keys(referenced)]);
  return Object.fromEntries(
    [...new Set([...own.keys(), ...builtIns.keys()])].map((name) => {
      const parameter = { ...builtIns.get(name), ...own.get(name), ...implied.get(name) } as ParameterSpec;
      parameter.requiredType = builtIns.get(name)?.requiredType ?? parameter.requiredType;
      const secret =
        credentials.has(name) || parameter.attributes?.includes("SECRET") === true || isNamedCredential(name, parameter);
      return [name, { ...parameter, secret, builtIn: builtIns.has(name) }];
    }),
  );
}
