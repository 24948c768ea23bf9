// What the agent uses. This file is loaded before its first request, so it imports nothing heavy.
export { type NavigatorSession, openNavigator, type Question } from "./session.ts";
export { isWorthNavigating } from "./survey.ts";
