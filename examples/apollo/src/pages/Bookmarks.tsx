import type { ReactNode } from "react";

import { BookmarksDocument } from "../generated/graphql";
import { Posts } from "../lists/Posts";
import { Heading } from "../ui/Page";
import { t } from "../words";

export function Bookmarks(): ReactNode {
  return (
    <>
      <Heading title={t("bookmarks")} />
      <Posts query={BookmarksDocument} empty={t("noBookmarks")} />
    </>
  );
}
