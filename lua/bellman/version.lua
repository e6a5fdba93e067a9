--- The version of this release.
return "0.1.0"
