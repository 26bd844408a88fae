// Renders text that a model may have written: HTML shows as text, images are never fetched, links only lead to the web.
import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";
import classes from "./ui.module.css";

const webOnly = (url: string) => (/^(https?:\/\/|mailto:)/i.test(url) ? url : undefined);

const components: Components = {
  h1: "h2",
  a: ({ href, children }) =>
    href ? (
      <a href={href} title={href} target="_blank" rel="noopener noreferrer nofollow">
        {children}
      </a>
    ) : (
      children
    ),
  img: ({ alt, src }) => <code>{["Image:", alt, src].filter(Boolean).join(" ")}</code>,
  input: ({ checked }) => (checked ? "☑" : "☐"),
};

export function Markdown({ children }: { children: string }) {
  return (
    <div className={classes.prose} dir="auto">
      <ReactMarkdown remarkPlugins={[remarkGfm]} urlTransform={webOnly} components={components}>
        {children}
      </ReactMarkdown>
    </div>
  );
}
