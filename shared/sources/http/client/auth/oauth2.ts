import { PenstockError } from "../../../../core/errors.ts";
import type { Authenticator } from "../../../../manifest/http/manifest.ts";
import { percentEncode } from "../../../../manifest/template-values.ts";
import { render } from "../../../../manifest/templates.ts";
import type { Sent } from "../received.ts";
import { type Authorizer, type AuthSetup, basicHeader } from "./authorizer.ts";
import { type Fields, formRequest, issued, oauthAnswers, optionalFields, optionalText } from "./issued.ts";

export type OAuth2 = Extract<Authenticator, { type: "oauth2" }>;

/** A request to the token endpoint, with the client's id and secret where `clientAuth` puts them. */
export function oauthRequest(spec: OAuth2, auth: AuthSetup, fields: Fields): Sent {
  const scope = { parameters: auth.setup.parameters };
  const id = render(spec.clientId, scope, "text");
  const secret = optionalText(spec.clientSecret, scope);
  const all = { ...fields, ...optionalFields(spec.tokenParameters, scope) };
  if (spec.clientAuth === "body") return formRequest(auth, spec.tokenUrl, { client_id: id, client_secret: secret, ...all });
  // RFC 6749, section 2.3.1: both are form-encoded first.
  const authorization = basicHeader(auth.setup, percentEncode(id), percentEncode(secret ?? ""));
  return formRequest(auth, spec.tokenUrl, all, { authorization });
}

export function oauth2(spec: OAuth2, auth: AuthSetup): Authorizer {
  const { parameters, connection } = auth.setup;
  const seed = optionalText(spec.refreshToken, { parameters });
  const cure = spec.authorizeUrl
    ? `Get one with: penstock connection authorize ${connection}`
    : `Get one from the provider, and set ${spec.refreshToken}.`;
  function request(refreshToken: string | undefined): Sent {
    if (spec.grantType === "refresh_token" && !refreshToken) {
      throw new PenstockError("failed_precondition", `The connection ${connection} has no refresh token. ${cure}`);
    }
    const scope = optionalText(spec.scope, { parameters });
    return oauthRequest(spec, auth, { grant_type: spec.grantType, refresh_token: refreshToken, scope });
  }
  return issued(auth, spec.inject, { spec, seed, cure, request, ...oauthAnswers(spec.ttlSeconds) });
}
