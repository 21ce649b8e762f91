# The book's studies, with the options of `braincurves run`. `make results` computes them.

# Schulz et al., Figure 2A
mnist: &figure-2 {data: mnist, models: [linear, kernel, deep], profile: paper, network_profile: standard, explain: never}
fashion: {<<: *figure-2, data: fashion}
mnist-60000: {data: mnist, models: [logistic, svm-rbf, cnn], sizes: 60000, splits: 1}

# Figure 2B
lifespan-classes: {<<: *figure-2, data: lifespan, target: [sex, age], explain: wins}
connectomes-classes: {<<: *figure-2, data: abide-connectomes, target: [sex, age], explain: wins}

# Structural measures: does site, or the range of ages, explain a lead?
lifespan-age: {data: lifespan, target: age, models: [linear, kernel, boosting], explain: always}
lifespan-age-beyond-site: {data: lifespan, target: age, confounds: site, models: [linear, kernel, boosting]}
lifespan-sex: {data: lifespan, target: sex}
abide-age: {data: abide, target: age, explain: always}
fcon1000-age: {data: fcon1000, target: age, explain: always}
openneuro-age: {data: openneuro, target: age, explain: always}
ixi-age: {data: ixi, target: age, explain: always}
aomic-age: {data: aomic, target: age, explain: always}
abide-age-beyond-site: {data: abide, target: age, confounds: site}
fcon1000-age-beyond-site: {data: fcon1000, target: age, confounds: site}
openneuro-age-beyond-site: {data: openneuro, target: age, confounds: site}
connectomes-age-beyond-site: {data: abide-connectomes, target: age, confounds: site}

# RBC, for Figures 2B and 4: four measures and four targets, with and without site
rbc-area-classes: {data: rbc, target: [sex, age], models: [linear, kernel, mlp]}
rbc-area-classes-beyond-site: {data: rbc, target: [sex, age], confounds: site, models: [linear, kernel, mlp]}
rbc-area-age: {data: rbc, target: age, models: [linear, kernel, mlp], explain: always}
rbc-area-age-beyond-site: {data: rbc, target: age, confounds: site, models: [linear, kernel, mlp]}
rbc-area-sex: {data: rbc, target: sex, models: [linear, kernel, mlp]}
rbc-area-sex-beyond-site: {data: rbc, target: sex, confounds: site, models: [linear, kernel, mlp]}
rbc-area-p-factor: {data: rbc, target: p_factor, models: [linear, kernel, mlp]}
rbc-area-p-factor-beyond-site: {data: rbc, target: p_factor, confounds: site, models: [linear, kernel, mlp]}
rbc-volume-classes: {data: rbc-volume, target: [sex, age]}
rbc-volume-classes-beyond-site: {data: rbc-volume, target: [sex, age], confounds: site}
rbc-volume-age: {data: rbc-volume, target: age, explain: always}
rbc-volume-age-beyond-site: {data: rbc-volume, target: age, confounds: site}
rbc-volume-sex: {data: rbc-volume, target: sex}
rbc-volume-sex-beyond-site: {data: rbc-volume, target: sex, confounds: site}
rbc-volume-p-factor: {data: rbc-volume, target: p_factor}
rbc-volume-p-factor-beyond-site: {data: rbc-volume, target: p_factor, confounds: site}
rbc-thickness-classes: {data: rbc-thickness, target: [sex, age]}
rbc-thickness-classes-beyond-site: {data: rbc-thickness, target: [sex, age], confounds: site}
rbc-thickness-age: {data: rbc-thickness, target: age, explain: always}
rbc-thickness-age-beyond-site: {data: rbc-thickness, target: age, confounds: site}
rbc-thickness-sex: {data: rbc-thickness, target: sex}
rbc-thickness-sex-beyond-site: {data: rbc-thickness, target: sex, confounds: site}
rbc-thickness-p-factor: {data: rbc-thickness, target: p_factor}
rbc-thickness-p-factor-beyond-site: {data: rbc-thickness, target: p_factor, confounds: site}
rbc-connectivity-classes: {data: rbc-connectivity, target: [sex, age], models: [linear, kernel, mlp]}
rbc-connectivity-classes-beyond-site: {data: rbc-connectivity, target: [sex, age], confounds: site, models: [linear, kernel, mlp]}
rbc-connectivity-age: {data: rbc-connectivity, target: age, models: [linear, kernel, mlp], explain: always}
rbc-connectivity-age-beyond-site: {data: rbc-connectivity, target: age, confounds: site, models: [linear, kernel, mlp]}
rbc-connectivity-sex: {data: rbc-connectivity, target: sex, models: [linear, kernel, mlp]}
rbc-connectivity-sex-beyond-site: {data: rbc-connectivity, target: sex, confounds: site, models: [linear, kernel, mlp]}
rbc-connectivity-p-factor: {data: rbc-connectivity, target: p_factor, models: [linear, kernel, mlp]}
rbc-connectivity-p-factor-beyond-site: {data: rbc-connectivity, target: p_factor, confounds: site, models: [linear, kernel, mlp]}

# A complete study: four kinds of measure on the same people, then the best on another cohort
rbc-study:
  targets: [age, sex, p_factor]
  feature_sets:
    area: {data: rbc}
    volume: {data: rbc-volume}
    thickness: {data: rbc-thickness}
    connectivity: {data: rbc-connectivity}
  confounds: site
  models: linear
rbc-external: {data: rbc-four, target: age, confounds: site, models: [ridge, krr-rbf], single_size: true, permutations: 1000, external: rbc-nki}

# QTIM: real twins, kept together and split
qtim-age: {data: qtim, target: age, explain: always}
qtim-age-split: {data: qtim, target: age, group: none, likeness: "off", explain: never}
qtim-sex: {data: qtim, target: sex, explain: never}
qtim-sex-split: {data: qtim, target: sex, group: none, likeness: "off", explain: never}
qtim-age-unlinked: {data: qtim-unlinked, target: age, likeness: "off", explain: never}
qtim-sex-unlinked: {data: qtim-unlinked, target: sex, likeness: "off", explain: never}

# Figure 3A
voxels-f-test-age: {data: ixi-voxels, target: age, reduce: "f-test:784", models: [linear, kernel, deep]}
voxels-rfe-age: {data: ixi-voxels, target: age, reduce: "rfe:784", models: [linear, kernel, deep]}
voxels-projection-age: {data: ixi-voxels, target: age, reduce: "projection:784", models: [linear, kernel, deep]}
voxels-f-test-sex: {data: ixi-voxels, target: sex, reduce: "f-test:784", models: [linear, kernel, deep]}
voxels-rfe-sex: {data: ixi-voxels, target: sex, reduce: "rfe:784", models: [linear, kernel, deep]}
voxels-projection-sex: {data: ixi-voxels, target: sex, reduce: "projection:784", models: [linear, kernel, deep]}

# Figure 3B
axial-age: &slice {data: ixi-axial, target: age, sizes: [30, 62, 127], models: [linear, kernel, deep]}
coronal-age: {<<: *slice, data: ixi-coronal}
sagittal-age: {<<: *slice, data: ixi-sagittal}
axial-sex: {<<: *slice, target: sex}
coronal-sex: {<<: *slice, data: ixi-coronal, target: sex, models: [linear, kernel]}
sagittal-sex: {<<: *slice, data: ixi-sagittal, target: sex, models: [linear, kernel]}

# Figure 4
superconductivity: {data: superconductivity, models: [linear, kernel, boosting, deep], explain: never}
connectomes-age: {data: abide-connectomes, target: age, models: [linear, kernel, deep]}
mnist-parity: {data: mnist, target: parity, models: [linear, kernel, mlp], explain: never}
connectomes-sex: {data: abide-connectomes, target: sex, models: [linear, kernel, deep]}

# Guerdan et al., Table 1: age, and age with sex and brain volume regressed out
guerdan-a-age: &five
  {data: ixi-volumes, target: age, single_size: true, models: [ridge, lasso, svr, gbr, adaboost]}
guerdan-b-age: &b {<<: *five, data: ixi-shapes}
guerdan-c-age: &c {<<: *five, data: ixi-volumes-shapes, reduce: "pca:10,25,50,95,200"}
guerdan-crops-age: &crops {<<: *five, data: ixi-crops, models: [resnet3d-rest, resnet3d-grey, resnet3d]}
guerdan-a-residual: {<<: *five, confounds: [sex, brain_volume]}
guerdan-b-residual: {<<: *b, confounds: [sex, brain_volume]}
guerdan-c-residual: {<<: *c, confounds: [sex, brain_volume]}
guerdan-crops-residual: {<<: *crops, confounds: [sex, brain_volume]}

# Intelligence itself and the p-factor, from volumes
rbc-p-factor-residual: {<<: *five, data: rbc-volume, target: p_factor, confounds: [site, sex, age]}
abide-iq: {<<: *five, data: abide, target: PIQ}
abide-iq-residual: {<<: *five, data: abide, target: PIQ, confounds: [site, sex, age, IntraCranialVol]}
aomic-raven: {<<: *five, data: aomic, target: raven_score}
