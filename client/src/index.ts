export { changePassword, deleteAccount, exportData, login, logout, register } from "./account.js";
export { composer, type Composer, type PendingFile } from "./compose/composer.js";
export type { Attachment, Draft, PollDraft, Target, Writing } from "./compose/drafts.js";
export { outbox, type OutboxState, type Outcome } from "./compose/outbox.js";
export { withdraw } from "./compose/publish.js";
export { upload, type FileSource, type Uploaded, type UploadOptions } from "./compose/upload.js";
export {
  connect,
  type Acting,
  type AppState,
  type Options,
  type Status,
  type Storage,
  type Tidings,
} from "./connect.js";
export { Failure, failure, problemOf, type Problem } from "./failure.js";
export { badges, type Badges } from "./lists/badges.js";
export { comments, type Comment, type CommentsOptions } from "./lists/comments.js";
export { feed, type Feed, type FeedOptions } from "./lists/feed.js";
export { list, type List, type NodeOf, type Place } from "./lists/list.js";
export { notifications, type Notice, type Notifications } from "./lists/notifications.js";
export { post, type Fragment, type Post, type PostState } from "./lists/post.js";
export type { ReaderOptions, ReaderState } from "./lists/reader.js";
export { read, type Reading } from "./lists/reading.js";
export type { Live } from "./live.js";
export { setFollowing, setLiked, type Followable, type Likeable } from "./toggles.js";
