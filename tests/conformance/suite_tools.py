"""The tools that the suite calls by fixed names, as a toolset, so that our adapter serves them."""

import io

import PIL.Image

from toolgun.errors import ToolgunError
from toolgun.tools.declare import Call, Image, Reply, tool

declare = tool(toolset="suite", read_only=True)


@declare
async def test_simple_text(call: Call) -> str:
    """Text."""
    return "This is a simple text response for testing."


@declare
async def test_image_content(call: Call) -> Reply:
    """A picture."""
    PIL.Image.new("RGB", (1, 1)).save(png := io.BytesIO(), "PNG")
    return Reply("A pixel.", (Image(png.getvalue()),))


@declare
async def test_error_handling(call: Call) -> str:
    """A failure."""
    raise ToolgunError("This tool always fails.")


@declare
async def test_tool_with_progress(call: Call) -> str:
    """Progress."""
    for done in (0, 50, 100):
        await call.progress(done, 100)
    return "Done."


@declare
async def test_input_required_result_elicitation(call: Call) -> str:
    """A question."""
    return str(await call.confirm("Go on?"))
