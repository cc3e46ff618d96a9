"""The `llm` node: keeps the local language model server running."""

import asyncio

from nicol_chat.llm.server import LocalServer
from nicol_core.ros.runtime import RosNode, run_node
from nicol_core.settings.conversation import ServerSettings


async def main(node: RosNode) -> None:
    server = await asyncio.to_thread(LocalServer, node.settings(ServerSettings))
    node.cleanup.callback(server.close)
    node.ready()


if __name__ == "__main__":
    run_node("llm", main)
