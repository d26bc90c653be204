"""The shape of a Converse request, from botocore."""

import functools

import botocore.loaders
import botocore.model
import botocore.validate


@functools.cache
def converse_input():
    description = botocore.loaders.Loader().load_service_model("bedrock-runtime", "service-2")
    return botocore.model.ServiceModel(description).operation_model("Converse").input_shape
