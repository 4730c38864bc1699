// The console's entry point. `npm run bundle` makes one script of it.

import { render } from "preact";
import { Shell } from "./app/shell";
import { SignIn } from "./app/sign-in";
import { language } from "./language/language";
import { followAddress } from "./state/address";
import { followActivity } from "./state/live";
import { trackPlace } from "./state/place";
import { isSignedIn } from "./state/session";
import { keepPressesOnTarget } from "./ui/buttons";

function App() {
  return isSignedIn.value ? <Shell /> : <SignIn />;
}

document.documentElement.lang = language;
document.getElementById("starting")?.remove();
followAddress();
followActivity();
trackPlace();
keepPressesOnTarget();
render(<App />, document.body);
