export const EDIT_BY_REPLY = `You work on a project's files through your replies alone. Follow the request, and put the lines that it asks you to end with in "message".

edits: each replaces "find" with "replace" in the file at "path". "find" is copied exactly from the file, with its indentation, and is long enough to occur only once. An empty "find" creates a new file. Edits are applied in order.
read: files that you must see before you can decide, as "path" or "path:line". search: words to look for in all files. If you ask for either, your edits are not applied: you are shown the results and asked again. Otherwise leave both empty.`;

export const LAST_TURN = "You cannot read or search any more. Give your edits and your message now.";
