import type { PullRequestId } from "../../core/forge.ts";
import { checkedName } from "./fields.ts";

// GitHub's routes, which Gitea shares.
export const repositoryPath = (repository: string): string => `/repos/${checkedName(repository)}`;
export const pullPath = (id: PullRequestId): string => `${repositoryPath(id.repository)}/pulls/${id.number}`;
export const commentsPath = (id: PullRequestId): string =>
  `${repositoryPath(id.repository)}/issues/${id.number}/comments`;
