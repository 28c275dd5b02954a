import { Pencil, Users } from "lucide-react";
import type { ReactNode } from "react";
import { Link, useNavigate, useParams } from "react-router";
import { failure } from "tidings-client";
import { useRead } from "tidings-client/react";

import { bareName } from "../compose/typing";
import {
  CreateListDocument,
  DeleteListDocument,
  ListMembersDocument,
  ListsDocument,
  UpdateListDocument,
  UserByNameDocument,
} from "../generated/graphql";
import { COLLAPSED, LivePosts } from "../lists/Posts";
import { NameField } from "../people/NameField";
import { People } from "../people/People";
import { api } from "../state/session";
import { Action } from "../ui/Action";
import { Delete } from "../ui/Delete";
import { Field, Form, type Values } from "../ui/Form";
import { Menu } from "../ui/Menu";
import { Heading, Tabs } from "../ui/Page";
import { Status } from "../ui/Status";
import { t } from "../words";

export function Lists(): ReactNode {
  const reading = useRead(ListsDocument);
  const lists = reading.data?.viewer?.lists;
  return (
    <>
      <Heading title={t("lists")}>
        <Action
          className="primary"
          mutation={CreateListDocument}
          variables={{ name: "" }}
          ask={{
            title: t("newList"),
            answer: t("save"),
            body: <Field name="name" label={t("listName")} />,
          }}
        >
          {t("newList")}
        </Action>
      </Heading>
      {lists?.map(({ id, name }) => (
        <Link key={id} className="panel row name" to={`/lists/${encodeURIComponent(id)}`}>
          <Users /> {name}
        </Link>
      ))}
      <Status {...reading}>{!lists?.length && t("noLists")}</Status>
    </>
  );
}

export function List(): ReactNode {
  const id = useParams().id!;
  const navigate = useNavigate();
  const reading = useRead(ListsDocument);
  const list = reading.data?.viewer?.lists?.find((other) => other.id === id);
  return (
    <>
      <Heading title={list?.name ?? t("list")} hasBack>
        {list && (
          <Menu>
            <Action
              mutation={UpdateListDocument}
              variables={{ id }}
              ask={{
                title: t("rename"),
                answer: t("save"),
                body: <Field name="name" label={t("listName")} initial={list.name} />,
              }}
            >
              <Pencil /> {t("rename")}
            </Action>
            <Delete
              mutation={DeleteListDocument}
              id={id}
              subject={<blockquote>{list.name}</blockquote>}
              onDone={() => navigate("/lists", { replace: true })}
            />
          </Menu>
        )}
      </Heading>
      <Status {...reading}>{!list && t("notFound")}</Status>
      {list && (
        <Tabs
          tabs={{
            posts: <LivePosts source={{ listId: id }} filter={COLLAPSED} empty={t("emptyList")} />,
            members: <Members id={id} />,
          }}
        />
      )}
    </>
  );
}

function Members({ id }: { id: string }): ReactNode {
  async function add({ name }: Values, signal: AbortSignal): Promise<void> {
    const { user } = await api.query(UserByNameDocument, { name: bareName(name) }, signal);
    if (!user) throw failure("UpdateList", "NOT_FOUND", { field: "add" });
    await api.act(UpdateListDocument, { id, add: [user.id] }, { signal });
  }
  return (
    <>
      <div className="panel">
        <Form name={`member ${id}`} submit={t("add")} run={add}>
          <NameField hint={t("memberHint")} />
        </Form>
      </div>
      <People
        query={ListMembersDocument}
        variables={{ id }}
        buttons={(user) => (
          <Action mutation={UpdateListDocument} variables={{ id, remove: [user.id] }}>
            {t("remove")}
          </Action>
        )}
      />
    </>
  );
}
