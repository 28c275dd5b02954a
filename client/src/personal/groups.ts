import type { Tidings } from "../connect.js";
import { fill } from "../documents.js";
import { NotificationChangesDocument, NotificationsDocument } from "../generated/graphql.js";
import { MarkGroupReadDocument } from "../generated/personal.js";
import { Pager, type List } from "../lists/list.js";
import type { Notice } from "../lists/notifications.js";
import type { Fragment } from "../lists/post.js";
import type { Live } from "../live.js";

class Groups extends Pager<Notice<unknown>, unknown, List<Notice<unknown>>> {
  protected describe(): List<Notice<unknown>> {
    return this.listed();
  }

  protected override start(signal: AbortSignal): void {
    super.start(signal);
    const listener = { onAnswer: this.refresh, whileDown: this.refresh };
    this.tidings.listen(NotificationChangesDocument, listener, signal);
  }
}

/** As `notifications`, but showing it marks nothing as read. */
export function notificationGroups<Fields>(
  tidings: Tidings,
  fragment: Fragment<Fields>,
): Live<List<Notice<Fields>>> {
  return tidings.shared(
    fragment,
    ["groups"],
    (name) => new Groups(tidings, name, fill(NotificationsDocument, fragment)),
  ) as never;
}

/** What has joined the group since it was read stays unread. */
export async function markGroupRead(tidings: Tidings, { id }: { id: string }): Promise<void> {
  await tidings.act(MarkGroupReadDocument, { id });
}
