"""The template as CloudFormation would see it for some parameters, for the stacks that the emulator cannot make."""

from rig.template import document

NO_VALUE = {"Ref": "AWS::NoValue"}


class Resolved:
    """Conditions are applied and parameters filled in. References to resources stay as they are written."""

    def __init__(self, **parameters):
        template = document()
        self.parameters = {name: own.get("Default", "") for name, own in template["Parameters"].items()} | parameters
        self.resources, self.outputs = self.present(template["Resources"]), self.present(template["Outputs"])
        self.shared_variables = self.resolve(template["Globals"]["Function"]["Environment"]["Variables"])

    def present(self, section):
        return {
            name: self.resolve({key: value for key, value in entry.items() if key != "Condition"})
            for name, entry in section.items()
            if "Condition" not in entry or self.holds({"Condition": entry["Condition"]})
        }

    def holds(self, condition):
        match condition:
            case {"Condition": name}:
                return self.holds(document()["Conditions"][name])
            case {"Equals": [left, right]}:
                return self.resolve(left) == self.resolve(right)
            case {"Not": [part]}:
                return not self.holds(part)
            case {"And": parts}:
                return all(map(self.holds, parts))
            case {"Or": parts}:
                return any(map(self.holds, parts))
        raise ValueError(condition)

    def resolve(self, value):
        match value:
            case {"If": [name, then, otherwise]}:
                return self.resolve(then if self.holds({"Condition": name}) else otherwise)
            case {"Ref": name} if name in self.parameters:
                return self.parameters[name]
            case {"Ref": _}:
                return value
            case dict():
                return {
                    key: part
                    for key, part in zip(value, map(self.resolve, value.values()), strict=True)
                    if part != NO_VALUE
                }
            case list():
                return [part for part in map(self.resolve, value) if part != NO_VALUE]
        return value

    def properties(self, resource):
        return self.resources[resource]["Properties"]

    def variables(self, function):
        return self.shared_variables | self.properties(function)["Environment"]["Variables"]

    def of_type(self, start):
        return {name for name, resource in self.resources.items() if resource["Type"].startswith(start)}

    def statements(self, function):
        role = self.properties(f"{function}Role")
        policies = [*role["Policies"], *(self.properties(policy["Ref"]) for policy in role["ManagedPolicyArns"])]
        return [statement for policy in policies for statement in policy["PolicyDocument"]["Statement"]]
