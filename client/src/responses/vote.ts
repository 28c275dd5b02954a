import type { Tidings } from "../connect.js";
import { VoteDocument } from "../generated/responses.js";

/** It shows only once the server has answered: a vote is final, and the counts are secret until then. */
export async function vote(
  tidings: Tidings,
  { id }: { id: string },
  optionIds: string[],
): Promise<void> {
  await tidings.act(VoteDocument, { id, optionIds }, { isSelfContained: true });
}
