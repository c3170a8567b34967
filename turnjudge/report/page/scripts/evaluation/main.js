// Filling the sections that the template found data for.

document.getElementById("models").append(modelsTable());
document.getElementById("versus")?.append(versusTable());
document.getElementById("calibration")?.append(calibrationChart());
document.getElementById("groups")?.append(growing(groupsTable, data.per_group.length, 12));
document.getElementById("features")?.append(growing(featuresTable, data.ranking.length, 25));
