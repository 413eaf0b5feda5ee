import { createAmazonBedrock } from "@ai-sdk/amazon-bedrock";
import type { Environment } from "../../../core/host.ts";
import { generate, modelFetch } from "../sdk.ts";
import type { Endpoint, Transport } from "../transport.ts";
import { awsRegion } from "../variables.ts";

export function connect({ url, key, model }: Endpoint, env: Environment): Transport {
  // Strings, even empty ones, keep the SDK from looking in the process's own environment.
  const bedrock = createAmazonBedrock({
    baseURL: url,
    region: awsRegion(env),
    apiKey: key,
    accessKeyId: env.AWS_ACCESS_KEY_ID?.trim() ?? "",
    secretAccessKey: env.AWS_SECRET_ACCESS_KEY?.trim() ?? "",
    sessionToken: env.AWS_SESSION_TOKEN?.trim() || undefined,
    fetch: modelFetch(env),
  })(model);
  return (call) => generate(bedrock, call);
}
