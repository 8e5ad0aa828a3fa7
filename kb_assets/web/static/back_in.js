// The window in which someone signed in again tells the pages that wait, and goes.
new BroadcastChannel("kb-session").postMessage("in");
close();
