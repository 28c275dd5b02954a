// Tells `benches/run` whether these options need MariaDB, by printing something if they do.

import { options, willRun } from "./options.mjs";

if (willRun("search") && options.databases.includes("mariadb") && !options.mariadb)
  console.log("yes");
