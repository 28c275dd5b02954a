import type { Tidings } from "../connect.js";
import {
  MuteWordDocument,
  PreferencesDocument,
  SetNotificationPreferenceDocument,
  UnmuteWordDocument,
  type NotificationKind,
  type NotifyFrom,
  type PreferencesQuery,
} from "../generated/personal.js";
import { Pager } from "../lists/list.js";
import { read, type Reading } from "../lists/reading.js";
import type { Live } from "../live.js";

/** The viewer's `mutedWords` and `notificationPreferences`. */
export const preferences = (tidings: Tidings): Live<Reading<PreferencesQuery>> =>
  read(tidings, PreferencesDocument);

/** Lists on screen are read again, snapshots too, and the rest are forgotten. */
function renewLists(tidings: Tidings): void {
  for (const [name, live] of tidings.lives) {
    if (!(live instanceof Pager)) continue;
    if (live.isActive) live.get().refresh();
    else tidings.lives.delete(name);
  }
}

/** Without `until`, for good. Muting a word again replaces its end. */
export async function muteWord(tidings: Tidings, text: string, until?: string): Promise<void> {
  await tidings.act(MuteWordDocument, { text, until });
  renewLists(tidings);
}

export async function unmuteWord(tidings: Tidings, text: string): Promise<void> {
  await tidings.act(UnmuteWordDocument, { text });
  renewLists(tidings);
}

export async function setNotificationPreference(
  tidings: Tidings,
  kind: NotificationKind,
  from: NotifyFrom,
): Promise<void> {
  await tidings.act(SetNotificationPreferenceDocument, { kind, from });
}
