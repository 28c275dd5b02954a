// The app as it was before Tidings: a running club, with its own users and its own subgraph.
import { randomUUID } from "node:crypto";
import { buildSubgraphSchema } from "@apollo/subgraph";
import { parse } from "graphql";

export const ada = { externalId: randomUUID(), fullName: "Ada Okafor", shoeSize: 39 };
export const ben = { externalId: randomUUID(), fullName: "Ben Lindqvist", shoeSize: 44 };
export const users = [ada, ben];
export const club = { __typename: "Club", id: "club:north", title: "North Harriers" };

const typeDefs = parse(`
  extend schema @link(url: "https://specs.apollo.dev/federation/v2.3", import: ["@key", "@shareable"])

  type Query { node(id: ID!): Node }
  interface Node { id: ID! }
  type Club implements Node { id: ID! title: String! members: MemberConnection! }
  type MemberConnection { nodes: [User!]! pageInfo: PageInfo! }

  # User.id belongs to Tidings, so our own id is called externalId.
  type User @key(fields: "externalId") { externalId: String fullName: String shoeSize: Int }

  # Both subgraphs have this type, so both must share it.
  type PageInfo @shareable { hasNextPage: Boolean! hasPreviousPage: Boolean! startCursor: String endCursor: String }
`);

const resolvers = {
  Query: {
    /** @type {(root: unknown, args: { id: string }) => typeof club | null} */
    node: (_, { id }) => (id === club.id ? club : null),
  },
  Club: {
    members: () => ({ nodes: users, pageInfo: { hasNextPage: false, hasPreviousPage: false } }),
  },
  User: {
    /** @param {{ externalId: string }} key */
    __resolveReference: (key) => users.find((user) => user.externalId === key.externalId),
  },
};

export const schema = buildSubgraphSchema({ typeDefs, resolvers });
