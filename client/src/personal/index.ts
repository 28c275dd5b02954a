// An entry of its own, so that an app without these does not carry them.

export type { NotificationKind, NotifyFrom, RecommendationReason } from "../generated/personal.js";
export { forYou, type ForYou } from "./forYou.js";
export { markGroupRead, notificationGroups } from "./groups.js";
export { muteWord, preferences, setNotificationPreference, unmuteWord } from "./preferences.js";
