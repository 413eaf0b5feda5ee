import { gitea } from "./gitea/driver.ts";
import { github } from "./github/driver.ts";
import { gitlab } from "./gitlab/driver.ts";
import type { ForgeDriver } from "./server.ts";

export const DRIVERS: readonly ForgeDriver[] = [github, gitlab, gitea];
