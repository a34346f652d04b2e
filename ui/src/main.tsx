import "@fontsource-variable/inter/wght.css";
import { createRoot } from "react-dom/client";
import { Fallback } from "./parts/Fallback";
import { Failure } from "./parts/Failure";
import { App } from "./shell/App";
import "./styles/theme.css";
import "./styles/base.css";
import "./styles/parts.css";
import "./styles/shell.css";
import "./styles/chat.css";
import "./styles/steps.css";
import "./styles/answer.css";
import "./styles/graph.css";
import "./styles/sheet.css";
import "./styles/research.css";
import "./styles/forms.css";
import "./styles/review.css";

const root = document.getElementById("root");
if (root) {
  createRoot(root).render(
    <Fallback instead={<Failure message="The page ran into an error." onRetry={() => location.reload()} />}>
      <App />
    </Fallback>,
  );
}
