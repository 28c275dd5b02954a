// Builds requests from the app's queries and fragments. Its own GraphQL has no layout, which no
// minifier would take out.

import { gql } from "@apollo/client";
import {
  Kind,
  separateOperations,
  visit,
  type DefinitionNode,
  type DocumentNode,
  type FieldNode,
  type FragmentDefinitionNode,
  type OperationDefinitionNode,
  type SelectionSetNode,
} from "graphql";

const isFragment = (it: DefinitionNode): it is FragmentDefinitionNode =>
  it.kind === Kind.FRAGMENT_DEFINITION;

export function operationOf({ definitions }: DocumentNode): OperationDefinitionNode {
  const found = definitions.find((it) => it.kind === Kind.OPERATION_DEFINITION);
  if (!found) throw new TypeError("Expected a query or a mutation");
  return found;
}

export const fieldsOf = (set?: SelectionSetNode): FieldNode[] =>
  set?.selections.filter((it) => it.kind === Kind.FIELD) ?? [];

const rootsOf = (document: DocumentNode): FieldNode[] =>
  fieldsOf(operationOf(document).selectionSet);

const join = (set: SelectionSetNode | undefined, more: FieldNode[]): SelectionSetNode => ({
  kind: Kind.SELECTION_SET,
  selections: [...(set?.selections ?? []), ...more],
});

/** A query of this selection alone, to read and write one object of the cache with. */
function queryOf(selectionSet: SelectionSetNode, source: DocumentNode): DocumentNode {
  const operation = { kind: Kind.OPERATION_DEFINITION, operation: "query", selectionSet };
  return {
    kind: Kind.DOCUMENT,
    definitions: [operation as OperationDefinitionNode, ...source.definitions.filter(isFragment)],
  };
}

/** What the query asks of its last root field. */
export const lastRootOf = (query: DocumentNode): DocumentNode =>
  queryOf(rootsOf(query).pop()!.selectionSet!, query);

/** Puts the first selection of `filling`, be it a fragment's or a query's, in the template's blank. */
export function fill(template: DocumentNode, filling: DocumentNode): DocumentNode {
  const first = filling.definitions[0] as FragmentDefinitionNode | OperationDefinitionNode;
  const definitions = template.definitions.map((blank) => {
    if (!isFragment(blank) || !/^(Chosen|Watched)/.test(blank.name.value)) return blank;
    const type = blank.typeCondition.name.value;
    if (blank.name.value.startsWith("Chosen") && !isOn(type, first))
      throw new TypeError(`Expected a fragment on ${type}`);
    return { ...blank, selectionSet: first.selectionSet };
  });
  definitions.push(...filling.definitions.filter(isFragment));
  // This leaves out fragments that are unused or there twice, which the server would refuse.
  const distinct = new Map(definitions.map((it) => [isFragment(it) && it.name.value, it]));
  return Object.values(separateOperations({ ...template, definitions: [...distinct.values()] }))[0];
}

const isOn = (type: string, it?: DefinitionNode): boolean =>
  Boolean(it && isFragment(it) && it.typeCondition.name.value === type);

/** Turns the query's first `nodes` into pages of edges. `node` is what it asks of each. */
export function paged(query: DocumentNode): { query: DocumentNode; node: DocumentNode } {
  const template = gql(
    "query($first:Int,$after:String){syncCursor list(first:$first,after:$after)" +
      "{edges{cursor node}pageInfo{hasNextPage hasPreviousPage endCursor}}}",
  );
  const [syncCursor, list] = rootsOf(template);
  const [edges, pageInfo] = fieldsOf(list.selectionSet);
  const [cursor, node] = fieldsOf(edges.selectionSet);
  let asked: SelectionSetNode | undefined;
  const operation = visit(operationOf(query), {
    Field(field) {
      const nodes = fieldsOf(field.selectionSet).find(({ name }) => name.value === "nodes");
      if (!nodes || asked) return;
      asked = nodes.selectionSet;
      const edge = join(undefined, [cursor, { ...node, selectionSet: asked }]);
      const selectionSet = join(undefined, [{ ...edges, selectionSet: edge }, pageInfo]);
      if (field.arguments?.some(({ name }) => /^(first|after)$/.test(name.value)))
        throw new TypeError(`Leave out \`first\` and \`after\` of \`${field.name.value}\``);
      return {
        ...field,
        arguments: [...(field.arguments ?? []), ...list.arguments!],
        selectionSet,
      };
    },
  });
  if (!asked)
    throw new TypeError("A list's query must ask for `nodes`, outside any named fragment");
  const whole: OperationDefinitionNode = {
    ...operation,
    variableDefinitions: [
      ...(operation.variableDefinitions ?? []),
      ...operationOf(template).variableDefinitions!,
    ],
    // It comes first, so that nothing on the page is older.
    selectionSet: {
      ...operation.selectionSet,
      selections: [syncCursor, ...operation.selectionSet.selections],
    },
  };
  const definitions = [whole, ...query.definitions.filter(isFragment)];
  return { query: { ...query, definitions }, node: queryOf(asked, query) };
}

/** Asks each field of a mutation for its `userErrors`, so that no refusal passes for a success. */
export function withUserErrors(mutation: DocumentNode): DocumentNode {
  const asked = rootsOf(
    gql("{userErrors{code message field itemIndex limitName limit suspension{reason until}}}"),
  );
  const roots = rootsOf(mutation);
  return visit(mutation, {
    Field: {
      enter: (field) =>
        roots.includes(field) && field.selectionSet
          ? { ...field, selectionSet: join(field.selectionSet, asked) }
          : undefined,
    },
  });
}
