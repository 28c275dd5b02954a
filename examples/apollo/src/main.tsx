import { ApolloProvider } from "@apollo/client/react";
import { createRoot } from "react-dom/client";

import { client } from "./apollo";
import { App } from "./App";
import "./style.css";
import { language } from "./words";

document.documentElement.lang = language;
document.documentElement.style.colorScheme = localStorage.getItem("theme") ?? "";

createRoot(document.getElementById("root")!).render(
  <ApolloProvider client={client}>
    <App />
  </ApolloProvider>,
);
