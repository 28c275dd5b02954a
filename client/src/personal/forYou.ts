import { gql } from "@apollo/client";
import { visit, type DocumentNode, type FragmentDefinitionNode } from "graphql";

import type { Answer } from "../cache.js";
import type { Tidings } from "../connect.js";
import { fieldsOf, fill } from "../documents.js";
import {
  ChosenPostFragmentDoc,
  TidingsPostFragmentDoc,
  type TidingsPostFragment,
} from "../generated/graphql.js";
import {
  TidingsReasonFragmentDoc,
  type RecommendationReason,
  type TidingsReasonFragment,
} from "../generated/personal.js";
import { Pager, type Edge, type List, type Row } from "../lists/list.js";
import type { Fragment, Post } from "../lists/post.js";
import type { Live } from "../live.js";

export interface ForYou<Fields> extends List<Post<Fields>> {
  /** For each item, why it is here. */
  reasons: RecommendationReason[];
}

type Reasoned = Row<TidingsPostFragment> & TidingsReasonFragment;

const QUERY = gql`
  query ForYou {
    viewer {
      forYou {
        nodes {
          ...TidingsPost
        }
      }
    }
  }
  ${TidingsPostFragmentDoc}
  ${ChosenPostFragmentDoc}
`;

/** Asks each edge of a paged query for its reason. */
function withReasons(query: DocumentNode): DocumentNode {
  const [{ selectionSet }] = TidingsReasonFragmentDoc.definitions as FragmentDefinitionNode[];
  return visit(query, {
    FragmentDefinition: () => false,
    Field: {
      leave(field) {
        if (field.name.value !== "edges") return;
        const selections = [field.selectionSet, selectionSet].flatMap(fieldsOf);
        return { ...field, selectionSet: { ...selectionSet, selections } };
      },
    },
  });
}

class Ranking extends Pager<TidingsPostFragment, unknown, ForYou<unknown>> {
  constructor(tidings: Tidings, name: string, fragment: DocumentNode) {
    super(tidings, name, fill(QUERY, fragment), {}, { isSnapshot: true });
    this.query = withReasons(this.query);
  }

  protected describe(): ForYou<unknown> {
    const listed = this.listed();
    const reasons = new Map((this.rows as Reasoned[]).map(({ key, reason }) => [key, reason]));
    return { ...listed, reasons: listed.keys.map((key) => reasons.get(key)!) };
  }

  protected override adopt(
    edge: Edge<TidingsPostFragment> & TidingsReasonFragment,
    answer: Answer,
  ): Reasoned {
    return { ...super.adopt(edge, answer), reason: edge.reason };
  }
}

/** Recommended posts. They stay current, and keep their order until `reload`. */
export function forYou<Fields>(tidings: Tidings, fragment: Fragment<Fields>): Live<ForYou<Fields>> {
  return tidings.shared(
    fragment,
    ["forYou"],
    (name) => new Ranking(tidings, name, fragment),
  ) as never;
}
