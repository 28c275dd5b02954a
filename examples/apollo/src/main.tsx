import { createRoot } from "react-dom/client";
import { RouterProvider, createHashRouter } from "react-router";

import { App } from "./App";
import { ignoreRepeats, rescueFocus } from "./state/guards";
import { adoptLinkedToken } from "./state/session";
import "./styles/base.css";
import "./styles/controls.css";
import "./styles/layout.css";
import "./styles/content.css";
import "./styles/responses.css";

ignoreRepeats();
rescueFocus();
await adoptLinkedToken();

// Only a router made this way restores the scroll position. The routes are in `Pages`.
const router = createHashRouter([{ path: "*", Component: App }]);

createRoot(document.getElementById("root")!).render(<RouterProvider router={router} />);
