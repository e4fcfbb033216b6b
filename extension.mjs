/** The entry of Pi and OMP. It is not compiled, so that a copy that was never built can say so. */
export default async function snapcompact(host) {
  try {
    await import("./index.js");
  } catch (error) {
    // OMP, which `zod` marks, shows a throw and undoes the install. Pi would refuse to start.
    if ("zod" in host) throw error;
    host.on("session_start", (_event, context) => context.ui.notify(error.message, "error"));
    return;
  }
  const extension = await import("./dist/hosts/extension.mjs");
  await extension.default(host);
}
