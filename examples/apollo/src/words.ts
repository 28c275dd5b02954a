// Everything that the client says, in English and Chinese.

const WORDS = {
  home: ["Home", "首页"],
  explore: ["Explore", "发现"],
  mentions: ["Mentions", "@我"],
  notifications: ["Notifications", "通知"],
  reports: ["Reports", "举报"],
  profile: ["Profile", "我的"],
  signIn: ["Sign in", "登录"],
  signUp: ["Sign up", "注册"],
  signOut: ["Sign out", "退出"],
  name: ["Name", "用户名"],
  password: ["Password", "密码"],
  otherLanguage: ["中文", "English"],
  theme: ["Light / dark", "浅色 / 深色"],
  prompt: ["What's new?", "有什么新鲜事？"],
  pictures: ["Picture addresses, with spaces between", "图片地址，以空格分隔"],
  addPictures: ["Pictures", "图片"],
  video: ["Watch the video", "观看视频"],
  post: ["Post", "发布"],
  sending: ["Sending…", "发送中…"],
  repost: ["Repost", "转发"],
  comment: ["Comment", "评论"],
  reply: ["Reply", "回复"],
  like: ["Like", "赞"],
  delete: ["Delete", "删除"],
  confirmDelete: ["Delete this for good?", "确定永久删除？"],
  report: ["Report", "举报"],
  reason: ["What is wrong?", "举报理由"],
  cancel: ["Cancel", "取消"],
  done: ["Done", "已完成"],
  follow: ["Follow", "关注"],
  unfollow: ["Unfollow", "取消关注"],
  mute: ["Mute", "屏蔽"],
  unmute: ["Unmute", "取消屏蔽"],
  block: ["Block", "拉黑"],
  unblock: ["Unblock", "取消拉黑"],
  suspend: ["Suspend user", "封禁用户"],
  suspended: ["This account is suspended.", "该账号已被封禁。"],
  remove: ["Remove post", "移除微博"],
  dismiss: ["Dismiss", "忽略"],
  search: ["Search", "搜索"],
  trends: ["Trending", "热门话题"],
  newPost: ["1 new post", "1 条新微博"],
  newPosts: ["{} new posts", "{} 条新微博"],
  posts: ["Posts: {}", "微博 {}"],
  following: ["Following: {}", "关注 {}"],
  followers: ["Followers: {}", "粉丝 {}"],
  comments: ["Comments", "评论"],
  reposts: ["Reposts", "转发"],
  people: ["{} people", "{} 人参与"],
  more: ["Load more", "加载更多"],
  loading: ["Loading…", "加载中…"],
  empty: ["Nothing here yet.", "这里还没有内容。"],
  notFound: ["This does not exist.", "内容不存在。"],
  retry: ["Try again", "重试"],
  offline: ["Can't reach the server. Trying again…", "无法连接服务器，正在重试…"],
  DELETED: ["This post has been deleted.", "此微博已被删除。"],
  HIDDEN: ["This post is unavailable.", "此微博暂不可见。"],
  MENTION: ["mentioned you", "提到了你"],
  REPOST: ["reposted your post", "转发了你的微博"],
  COMMENT: ["commented on your post", "评论了你的微博"],
  REPLY: ["replied to you", "回复了你"],
  LIKE: ["liked your post", "赞了你的微博"],
  FOLLOW: ["followed you", "关注了你"],
  FOLLOW_REQUEST: ["asked to follow you", "请求关注你"],
  FOLLOW_ACCEPTED: ["accepted your request", "通过了你的关注请求"],
  MODERATED: ["A moderator acted on something of yours", "管理员处理了与你有关的内容"],
  REMOVE_POST: ["A moderator removed your post", "管理员移除了你的微博"],
  REMOVE_COMMENT: ["A moderator removed your comment", "管理员移除了你的评论"],
  SUSPEND_USER: ["A moderator suspended your account", "管理员封禁了你的账号"],
  RESTORE_USER: ["Your account was restored", "你的账号已恢复"],
  APPROVE_SUBMISSION: ["A moderator approved what you wrote", "你发布的内容已通过审核"],
  REJECT_SUBMISSION: ["A moderator rejected what you wrote", "你发布的内容未通过审核"],
} as const;

export type Word = keyof typeof WORDS;

export const isWord = (text: string): text is Word => text in WORDS;

const isChinese = (localStorage.getItem("language") ?? navigator.language).startsWith("zh");
export const language = isChinese ? "zh-CN" : "en";

export function t(word: Word, count?: number): string {
  // The server may gain enum values that this client has no word for.
  return (WORDS[word]?.[isChinese ? 1 : 0] ?? word).replace("{}", String(count));
}

export function switchLanguage(): void {
  localStorage.setItem("language", isChinese ? "en" : "zh");
  location.reload();
}
