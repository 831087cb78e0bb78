// Every view. One with an `icon` is in the navigation, if `offered(session)` allows. Any other lies `under` one.

import { activityView } from "./activity.js";
import { connectView } from "./connect.js";
import { folderView } from "./folder.js";
import { PEOPLE_VIEWS } from "./people.js";
import { previewView } from "./preview.js";
import { READS_VIEWS } from "./reads.js";
import { searchView } from "./search.js";
import { versionsView } from "./versions.js";

export const VIEWS = [
  { name: "files", title: "Files", icon: "folder", draw: folderView },
  { name: "file", title: "File", under: "files", draw: previewView },
  { name: "versions", title: "Versions", under: "files", draw: versionsView },
  { name: "search", title: "Search", under: "files", draw: searchView },
  { name: "activity", title: "Activity", icon: "clock", draw: activityView },
  ...PEOPLE_VIEWS,
  ...READS_VIEWS,
  { name: "connect", title: "Connect", icon: "plug", draw: connectView },
];
